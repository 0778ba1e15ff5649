"""Removes old receipts, uploads and bookkeeping. Reports, postmortems, events and the audit log are kept."""

import threading
from datetime import datetime, timedelta

from sqlalchemy import delete, select

from inquest.domain.investigation import ACTIVE
from inquest.service.caches import PRUNE_SECONDS, remove_unused
from inquest.service.context import Context
from inquest.service.uploads import uploads_folder
from inquest.store.base import now
from inquest.store.events import change_status, investigation_row
from inquest.store.tables.alerts import AlertRow
from inquest.store.tables.chat import ChatMessageRow
from inquest.store.tables.investigations import InvestigationRow, MemoRow, ReceiptRow
from inquest.store.tables.team import SpendingRow, TokenRow

REMOVED = "[This output was removed after the retention period. The report keeps its quotes.]"


def run_in_background(context: Context, stop: threading.Event) -> None:
    while not stop.is_set():
        prune(context, now())
        stop.wait(PRUNE_SECONDS)


def prune(context: Context, today: datetime) -> None:
    kept = context.config.server.retention
    _prune_store(context, today - timedelta(days=kept.receipt_days))
    remove_unused(uploads_folder(context), today - timedelta(days=kept.upload_days))


def _prune_store(context: Context, before: datetime) -> None:
    old = select(InvestigationRow.id).where(InvestigationRow.finished_at < before, InvestigationRow.pruned_at.is_(None))
    with context.database.write() as session:
        session.execute(delete(TokenRow).where(TokenRow.is_session, TokenRow.expires_at < before))
        session.execute(delete(SpendingRow).where(SpendingRow.time < before - timedelta(days=1)))
        session.execute(delete(ChatMessageRow).where(ChatMessageRow.is_handled, ChatMessageRow.received_at < before))
        session.execute(delete(AlertRow).where(AlertRow.incident_key.is_(None), AlertRow.started_at < before))
        investigation_ids = session.scalars(old).all()
    if not investigation_ids:
        return

    from inquest.store.checkpoints import open_checkpointer

    with open_checkpointer(context.database) as checkpointer:
        for investigation_id in investigation_ids:
            if _prune_investigation(context, investigation_id):
                checkpointer.delete_thread(investigation_id)


def _prune_investigation(context: Context, investigation_id: str) -> bool:
    with context.database.write() as session:
        row = investigation_row(session, investigation_id, lock=True)
        if row.status in ACTIVE:
            return False
        row.pruned_at = now()
        if row.status == "awaiting_approval":
            change_status(session, row, "done", "The offer lapsed with the retention period.")
        for stored in session.scalars(select(ReceiptRow).filter_by(investigation_id=row.id)):
            stored.receipt = {**stored.receipt, "output": REMOVED}
        session.execute(delete(MemoRow).filter_by(investigation_id=row.id))
    return True
