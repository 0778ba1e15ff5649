"""Calls the modules of `hooks`."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, select, update

from inquest.domain.discovery import modules_of
from inquest.domain.investigation import ACTIVE
from inquest.service import investigations, ownership
from inquest.service.context import Context
from inquest.store.base import now
from inquest.store.database import StoreError
from inquest.store.tables.investigations import InvestigationRow
from inquest.store.tables.team import LeaseRow

logger = logging.getLogger(__name__)

_PACKAGES = ("inquest.service.hooks", "inquest.intake.hooks")
_TIME_FOR_HOOKS = timedelta(minutes=5)


def announce(context: Context, investigation_id: str) -> None:
    """Tell the hooks that an investigation has come to rest, unless another process is doing so."""
    this = update(InvestigationRow).where(InvestigationRow.id == investigation_id)
    retry_at = now() + _TIME_FOR_HOOKS
    with context.database.write() as session:
        due = this.where(InvestigationRow.hooks_due <= now(), InvestigationRow.status.not_in(ACTIVE))
        if not session.scalar(due.values(hooks_due=retry_at).returning(InvestigationRow.id)):
            return
    investigation = investigations.get(context, investigation_id)
    for name, hook in _hooks("on_finished").items():
        try:
            hook(context, investigation)
        except Exception:
            logger.exception("The hook %s failed", name, extra={"investigation": investigation_id})
    with context.database.write() as session:
        session.execute(this.where(InvestigationRow.hooks_due == retry_at).values(hooks_due=None))


def unannounced(context: Context) -> list[str]:
    due = select(InvestigationRow.id).where(InvestigationRow.hooks_due <= now(), InvestigationRow.status.not_in(ACTIVE))
    with context.database.read() as session:
        return list(session.scalars(due))


@contextmanager
def background_jobs(context: Context) -> Iterator[None]:
    closing = threading.Event()
    jobs = [_BackgroundJob(context, name, job, closing) for name, job in _hooks("run_in_background").items()]
    for job in jobs:
        job.start()
    try:
        yield
    finally:
        closing.set()
        for job in jobs:
            job.join()


def _hooks(function: str) -> dict[str, Callable[..., Any]]:
    modules = [module for package in _PACKAGES for module in modules_of(package) if hasattr(module, function)]
    return {module.__name__: getattr(module, function) for module in modules}


class _BackgroundJob(threading.Thread):
    """Runs a job while this server holds its lease, so that two servers never answer one chat message."""

    def __init__(
        self, context: Context, name: str, job: Callable[[Context, threading.Event], None], closing: threading.Event
    ) -> None:
        super().__init__(name=name, daemon=True)
        self._job_context, self._job, self._closing = context, job, closing
        self._owner = ownership.new_owner()
        self._pause = context.config.server.lease_seconds / 4
        self._has_nothing_to_do = False

    def run(self) -> None:
        while not self._has_nothing_to_do:
            if self._holds_lease():
                self._lead()
            if self._closing.wait(0 if self._has_nothing_to_do else self._pause):
                break
        with suppress(StoreError), self._job_context.database.write() as session:
            session.execute(delete(LeaseRow).filter_by(name=self.name, owner=self._owner))

    def _lead(self) -> None:
        stop = threading.Event()
        worker = threading.Thread(target=self._work, args=(stop,), name=f"{self.name}-work", daemon=True)
        worker.start()
        while not self._closing.wait(self._pause) and worker.is_alive() and self._holds_lease():
            pass
        stop.set()
        worker.join(self._pause)

    def _work(self, stop: threading.Event) -> None:
        try:
            self._job(self._job_context, stop)
            self._has_nothing_to_do = not stop.is_set()
        except Exception:
            logger.exception("The background job %s failed, and will be started again", self.name)

    def _holds_lease(self) -> bool:
        context = self._job_context
        try:
            with context.database.write() as session:
                context.database.lock(session, f"lease {self.name}")
                lease = session.get(LeaseRow, self.name)
                is_another = lease and lease.owner != self._owner and not ownership.has_died(context, lease.owner)
                if lease and is_another and lease.until > now():
                    return False
                session.merge(LeaseRow(name=self.name, owner=self._owner, until=ownership.lease_end(context)))
        except StoreError:
            return False
        return True
