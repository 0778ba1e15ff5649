"""The journal of one run, kept in the store."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tenacity
from sqlalchemy import select
from sqlalchemy.orm import Session

from inquest.domain.errors import CancelledError
from inquest.domain.events import Event, ModelUsed
from inquest.domain.evidence import Receipt
from inquest.domain.report import Report
from inquest.store import reports
from inquest.store.database import Database, StoreUnreachableError
from inquest.store.events import append_event, has_event, investigation_row
from inquest.store.tables.investigations import InvestigationRow, MemoRow
from inquest.store.tables.team import SpendingRow

outlast_restart = tenacity.retry(
    retry=tenacity.retry_if_exception_type(StoreUnreachableError),
    wait=tenacity.wait_exponential(multiplier=0.1, max=2),
    stop=tenacity.stop_after_delay(120),
    reraise=True,
)
"""Repeats a function until the database is back. The function must be safe to repeat after its commit."""


def count_spending(session: Session, user: str, usage: ModelUsed) -> None:
    session.add(SpendingRow(user=user, tokens=usage.prompt_tokens + usage.completion_tokens, cost=usage.cost))


class StoredJournal:
    """Writes only while `owner` holds the investigation, so a run that was cancelled or taken over stops.

    With no owner it writes at any time, which suits work on a finished investigation.
    """

    def __init__(
        self,
        database: Database,
        investigation_id: str,
        owner: str | None = None,
        stopping: threading.Event | None = None,
    ) -> None:
        self.id = investigation_id
        self._database = database
        self._owner = owner
        self._stopping = stopping or threading.Event()

    def emit(self, event: Event, key: str | None = None) -> None:
        # A commit whose answer was lost is tried again; the key keeps that from doubling the event.
        self._emit(event, key or uuid.uuid4().hex)

    @outlast_restart
    def _emit(self, event: Event, key: str) -> None:
        with self._database.write() as session:
            row = investigation_row(session, self.id, lock=True)
            if has_event(session, self.id, key):
                return
            if isinstance(event, ModelUsed):
                count_spending(session, row.charged_to, event)
                # The answer is paid for: a run that changed hands must get as far as remembering it.
                if not self._holds(row.owner):
                    return
            self._require_ownership(row)
            append_event(session, row, event, key)

    @outlast_restart
    def recall(self, key: str) -> Any | None:
        with self._database.read() as session:
            return session.scalar(select(MemoRow.value).filter_by(investigation_id=self.id, key=key))

    @outlast_restart
    def remember(self, key: str, value: Any) -> None:
        with self._database.write() as session:
            row = investigation_row(session, self.id, lock=True)
            # Work that finished after the run changed hands is still worth keeping, but replaces nothing.
            if self._holds(row.owner) or session.get(MemoRow, (self.id, key)) is None:
                session.merge(MemoRow(investigation_id=self.id, key=key, value=value))

    @outlast_restart
    def save_receipt(self, receipt: Receipt) -> None:
        with self._writing() as (session, _):
            reports.save_receipt(session, self.id, receipt)

    @outlast_restart
    def receipts(self) -> list[Receipt]:
        with self._database.read() as session:
            return reports.load_receipts(session, self.id)

    @outlast_restart
    def hints(self) -> list[str]:
        with self._database.read() as session:
            return session.scalar(select(InvestigationRow.hints).filter_by(id=self.id)) or []

    @outlast_restart
    def is_cancelled(self) -> bool:
        with self._database.read() as session:
            owner = session.scalar(select(InvestigationRow.owner).filter_by(id=self.id))
        return self._stopping.is_set() or not self._holds(owner)

    @outlast_restart
    def save_report(self, report: Report) -> None:
        with self._writing() as (session, row):
            reports.save_report(session, row, report)

    def _holds(self, owner: str | None) -> bool:
        return self._owner in (None, owner)

    def _require_ownership(self, row: InvestigationRow) -> None:
        if not self._holds(row.owner):
            raise CancelledError("The investigation was cancelled, or another process took it over.")

    @contextmanager
    def _writing(self) -> Iterator[tuple[Session, InvestigationRow]]:
        with self._database.write() as session:
            row = investigation_row(session, self.id, lock=True)
            self._require_ownership(row)
            yield session, row
