"""Which process runs an investigation. It holds a lease, and loses the run when it stops renewing it."""

import os
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

import psutil
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from inquest.domain.incident import Incident
from inquest.service.context import Context
from inquest.store.base import now
from inquest.store.database import StoreError
from inquest.store.events import change_status, investigation_row
from inquest.store.journal import outlast_restart
from inquest.store.tables.investigations import InvestigationRow

MAX_TAKEOVERS = 5
_WORTH_RESUMING = timedelta(hours=1)


def new_owner() -> str:
    return f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(4)}"


def lease_end(context: Context) -> datetime:
    return now() + timedelta(seconds=context.config.server.lease_seconds)


def hand_to(context: Context, session: Session, row: InvestigationRow, owner: str) -> None:
    row.owner, row.lease_until = owner, lease_end(context)
    change_status(session, row, "running")


@outlast_restart
def claim(context: Context, investigation_id: str, owner: str) -> bool:
    with context.database.write() as session:
        row = investigation_row(session, investigation_id, lock=True)
        if row.status == "queued":
            hand_to(context, session, row, owner)
        return row.owner == owner


def release(context: Context, investigation_id: str, owner: str) -> None:
    """Give an unfinished run back to the queue."""
    with context.database.write() as session:
        row = investigation_row(session, investigation_id, lock=True)
        if row.owner == owner:
            change_status(session, row, "queued", "Its process is shutting down; it will go on from this point.")


@contextmanager
def keeping_lease(context: Context, investigation_id: str, owner: str) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(context.config.server.lease_seconds / 4):
            with suppress(StoreError), context.database.write() as session:
                mine = update(InvestigationRow).filter_by(id=investigation_id, owner=owner)
                session.execute(mine.values(lease_until=lease_end(context)))

    threading.Thread(target=renew, name=f"lease-{investigation_id}", daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def requeue_abandoned(context: Context) -> None:
    with context.database.read() as session:
        running = session.scalars(select(InvestigationRow).filter_by(status="running"))
        abandoned = [row.id for row in running if is_abandoned(context, row)]
    for investigation_id in abandoned:
        with context.database.write() as session:
            row = investigation_row(session, investigation_id, lock=True)
            if is_abandoned(context, row):
                _requeue(session, row)


def adopt_abandoned(context: Context, incident: Incident, settings: dict[str, Any], owner: str) -> str | None:
    """Take over a recent run of this very incident whose process died. An older one read sources that have moved on."""
    same = select(InvestigationRow).filter_by(status="running", description=incident.description).with_for_update()
    with context.database.write() as session:
        for row in session.scalars(same.where(InvestigationRow.lease_until > now() - _WORTH_RESUMING)).all():
            is_same = (row.incident, row.settings) == (incident.model_dump(mode="json"), settings)
            if is_same and not row.decision and is_abandoned(context, row):
                hand_to(context, session, row, owner)
                return row.id
    return None


def is_abandoned(context: Context, row: InvestigationRow) -> bool:
    if row.owner is None or row.lease_until is None:
        return False
    return row.lease_until < now() or has_died(context, row.owner)


def has_died(context: Context, owner: str) -> bool:
    """A SQLite file is used from one machine, where a dead process can be seen without waiting for its lease."""
    host, pid, _ = owner.rsplit(" ", 2)
    if context.database.is_postgres or host != socket.gethostname():
        return False
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def _requeue(session: Session, row: InvestigationRow) -> None:
    row.takeovers += 1
    if row.takeovers <= MAX_TAKEOVERS:
        change_status(session, row, "queued", "Its process died; it will go on from the last checkpoint.")
    else:
        # The run itself may be what kills them, by using up the memory.
        row.error = f"{row.takeovers} processes died while running it; check their memory and logs, then retry."
        row.finished_at = row.hooks_due = now()
        change_status(session, row, "failed", row.error)
