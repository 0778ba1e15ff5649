"""An investigation's ordered event log."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from inquest.domain.errors import NotFoundError
from inquest.domain.events import Event, StatusChanged, StoredEvent
from inquest.domain.incident import Status
from inquest.domain.masking import mask_json
from inquest.store.tables.investigations import EventRow, InvestigationRow


def investigation_row(session: Session, investigation_id: str, *, lock: bool = False) -> InvestigationRow:
    row = session.get(InvestigationRow, investigation_id, with_for_update=lock or None)
    if row is None:
        raise NotFoundError(f"There is no investigation {investigation_id!r}; check the id.")
    return row


def append_event(session: Session, row: InvestigationRow, event: Event, key: str | None = None) -> None:
    """The row must be locked: ids then rise in the order of commits, so no reader can skip one."""
    row.last_event += 1
    payload = mask_json(event.model_dump(mode="json"))
    session.add(EventRow(investigation_id=row.id, id=row.last_event, key=key, event=payload))


def change_status(session: Session, row: InvestigationRow, status: Status, detail: str = "") -> None:
    row.status = status
    if status != "running":
        row.owner = row.lease_until = None
    append_event(session, row, StatusChanged(status=status, detail=detail))


def events_after(session: Session, investigation_id: str, after: int = 0) -> list[StoredEvent]:
    rows = session.execute(
        select(EventRow.id, EventRow.time, EventRow.event)
        .where(EventRow.investigation_id == investigation_id, EventRow.id > after)
        .order_by(EventRow.id)
    )
    return [StoredEvent.model_validate(row._asdict()) for row in rows]


def has_event(session: Session, investigation_id: str, key: str) -> bool:
    return session.scalar(select(EventRow.id).filter_by(investigation_id=investigation_id, key=key)) is not None
