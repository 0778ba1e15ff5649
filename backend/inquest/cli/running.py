"""Runs an investigation in this process, and follows it."""

import signal
import threading
import time

import typer

from inquest.cli.progress import Progress
from inquest.domain.errors import InquestError
from inquest.domain.events import StatusChanged
from inquest.domain.incident import Incident
from inquest.domain.investigation import ACTIVE, Investigation
from inquest.domain.report import Report
from inquest.service import investigations, ownership
from inquest.service.context import Context, local_user
from inquest.service.execution import Execution
from inquest.service.snapshot import take_snapshot
from inquest.service.watching import POLL_SECONDS
from inquest.settings.project import Project
from inquest.store.journal import outlast_restart

_CLEAN_UP_SECONDS = 5


def investigate_here(context: Context, incident: Incident, project: Project) -> Report:
    """The same command after a crash goes on with the run that the crash cut short."""
    user, owner = local_user(), ownership.new_owner()
    investigation_id = ownership.adopt_abandoned(context, incident, take_snapshot(project), owner)
    if investigation_id:
        typer.echo(f"Resuming investigation {investigation_id}, which was cut short", err=True)
    else:
        investigation_id = investigations.start(context, user, incident, project, owner=owner)
        typer.echo(f"Investigation {investigation_id}", err=True)
    investigation = execute_here(context, investigation_id, owner)
    if investigation.status in ("failed", "cancelled") or investigation.report is None:
        raise InquestError(investigation.error or "The investigation was cancelled.")
    return investigation.report


def execute_here(context: Context, investigation_id: str, owner: str, after: int = 0) -> Investigation:
    """Do the work that `owner` was handed. Ctrl-C cancels a run, and leaves an action to finish."""
    failures: list[Exception] = []

    def execute() -> None:
        try:
            Execution(context, investigation_id, owner).run()
        except Exception as error:  # noqa: BLE001 - raised again in the main thread.
            failures.append(error)

    worker = threading.Thread(target=execute, daemon=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        worker.start()
        _follow(context, investigation_id, after, failures)
        worker.join()
    except KeyboardInterrupt:
        if investigations.get(context, investigation_id).decision:
            typer.echo("Finishing the action; interrupt again to abandon it.", err=True)
            worker.join()
        else:
            investigations.cancel(context, local_user(), investigation_id)
            worker.join(_CLEAN_UP_SECONDS)
    return investigations.get(context, investigation_id)


def _follow(context: Context, investigation_id: str, after: int, failures: list[Exception]) -> None:
    is_active = True
    with Progress() as progress:
        while is_active:
            time.sleep(POLL_SECONDS)
            if failures:
                raise failures[0]
            for stored in outlast_restart(investigations.events)(context, investigation_id, after):
                after = stored.id
                progress.show(stored.event)
                if isinstance(stored.event, StatusChanged):
                    is_active = stored.event.status in ACTIVE
