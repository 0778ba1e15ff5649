"""Does the work that an investigation is queued for: running to the report, or carrying out a decision."""

import logging
import threading
from collections.abc import Callable

from sqlalchemy.orm import Session

from inquest.domain.actions import ActionResult, Decision
from inquest.domain.errors import CancelledError, InquestError
from inquest.domain.events import Acted, Decided
from inquest.domain.incident import Incident, Status
from inquest.domain.masking import mask
from inquest.domain.report import Report
from inquest.service import audit, investigations, lifecycle, ownership
from inquest.service.context import Context
from inquest.service.snapshot import restore_project
from inquest.store.base import now
from inquest.store.database import StoreUnreachableError
from inquest.store.events import change_status, investigation_row
from inquest.store.journal import StoredJournal, outlast_restart
from inquest.store.tables.investigations import InvestigationRow

logger = logging.getLogger(__name__)

_Ending = Callable[[Session, InvestigationRow], None]
_MAX_RECONNECTIONS = 20


class Execution:
    """One process's turn at one investigation. Setting `stopping` gives it back to the queue after the current step."""

    def __init__(
        self, context: Context, investigation_id: str, owner: str | None = None, stopping: threading.Event | None = None
    ) -> None:
        self._context = context
        self._id = investigation_id
        self._owner = owner or ownership.new_owner()
        self._stopping = stopping

    def run(self) -> None:
        """Returns at once if there is nothing to do, or another process is doing it."""
        if not ownership.claim(self._context, self._id, self._owner):
            return
        logger.info("Investigation taken up", extra={"investigation": self._id})
        with ownership.keeping_lease(self._context, self._id, self._owner):
            try:
                self._work_until_ended()
            except CancelledError:
                self.release()
            except Exception as error:
                logger.exception("Investigation failed", extra={"investigation": self._id})
                self._fail(error)
        lifecycle.announce(self._context, self._id)

    def release(self) -> None:
        ownership.release(self._context, self._id, self._owner)

    def _work_until_ended(self) -> None:
        reconnections = 0
        while (row := self._row()).owner == self._owner:
            try:
                self._work(row)
            except StoreUnreachableError:
                # The checkpointer's connection does not outlive a restart of the database; its checkpoints do.
                if (reconnections := reconnections + 1) > _MAX_RECONNECTIONS:
                    raise

    @outlast_restart
    def _row(self) -> InvestigationRow:
        with self._context.database.read() as session:
            return investigation_row(session, self._id)

    def _work(self, row: InvestigationRow) -> None:
        from inquest.agent.investigation import decide, investigate
        from inquest.store.checkpoints import open_checkpointer

        config, database = self._context.config, self._context.database
        project, incident = restore_project(config, row.settings), Incident.model_validate(row.incident)
        # An action is never interrupted for a shutdown: half of one is worse than a late exit.
        journal = StoredJournal(database, self._id, self._owner, None if row.decision else self._stopping)
        with open_checkpointer(database) as checkpointer:
            if row.decision:
                decision = Decision.model_validate(row.decision)
                result = self._failed_attempt() or decide(journal, config, project, incident, checkpointer, decision)
                self._end_decision(decision, result)
            else:
                self._end_run(investigate(journal, config, project, incident, checkpointer), len(row.hints))

    def _failed_attempt(self) -> ActionResult | None:
        """An action that failed just before a crash is on offer again, and must wait for a new approval."""
        events = (stored.event for stored in reversed(investigations.events(self._context, self._id)))
        last = next(event for event in events if isinstance(event, Decided | Acted))
        return last.result if isinstance(last, Acted) and not last.result.succeeded else None

    def _end_run(self, report: Report, hints_at_start: int) -> None:
        def end(session: Session, row: InvestigationRow) -> None:
            # A hint may have come after the graph last looked. Staying the owner means going round again.
            if len(row.hints) == hints_at_start:
                _finish(session, row, "awaiting_approval" if report.offer and report.offer.executable else "done")

        self._as_owner(end)

    def _end_decision(self, decision: Decision, result: ActionResult | None) -> None:
        def end(session: Session, row: InvestigationRow) -> None:
            if result is None:
                _finish(session, row, "done", f"Rejected by {decision.by}.")
                return
            row.action = result.model_dump(mode="json")
            outcome = "action succeeded" if result.succeeded else "action failed"
            audit.record(
                session, decision.by, outcome, row.id, row.project, f"{result.summary} {result.url or ''}".strip()
            )
            _finish(
                session, row, "done" if result.succeeded or result.is_final else "awaiting_approval", result.summary
            )

        self._as_owner(end)

    def _fail(self, error: Exception) -> None:
        reason = mask(str(error) if isinstance(error, InquestError) else f"Unexpected {type(error).__name__}: {error}")
        if decision := self._row().decision:
            self._end_decision(Decision.model_validate(decision), ActionResult(succeeded=False, summary=reason))
            return

        def end(session: Session, row: InvestigationRow) -> None:
            row.error = reason
            _finish(session, row, "failed", reason)

        self._as_owner(end)

    @outlast_restart
    def _as_owner(self, end: _Ending) -> None:
        with self._context.database.write() as session:
            row = investigation_row(session, self._id, lock=True)
            if row.owner == self._owner:
                end(session, row)


def _finish(session: Session, row: InvestigationRow, status: Status, detail: str = "") -> None:
    row.finished_at = row.hooks_due = now()
    change_status(session, row, status, detail)
    logger.info("Investigation ended", extra={"investigation": row.id, "status": status})
