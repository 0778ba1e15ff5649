"""Past incidents and notes, as they are stored."""

from sqlalchemy import inspect, select
from sqlalchemy.orm import Session

from inquest.domain.knowledge import MemoryEntry, Note
from inquest.store.base import now
from inquest.store.database import Database
from inquest.store.tables.knowledge import MemoryRow, NoteRow


def entries(
    database: Database, project: str, *, without_rejected: bool = False, limit: int | None = None
) -> list[MemoryEntry]:
    """Confirmed ones first, so that no number of guesses pushes them past the limit; then the newest."""
    order = (MemoryRow.review != "confirmed", MemoryRow.updated_at.desc())
    query = select(MemoryRow.entry).where(MemoryRow.project == project).order_by(*order).limit(limit)
    with database.read() as session:
        stored = session.scalars(query.where(MemoryRow.review != "rejected") if without_rejected else query)
        return [MemoryEntry.model_validate(entry) for entry in stored]


def load(session: Session, entry_id: str) -> MemoryEntry | None:
    row = session.get(MemoryRow, entry_id)
    return MemoryEntry.model_validate(row.entry) if row else None


def save(session: Session, entry: MemoryEntry) -> None:
    stored = entry.model_dump(mode="json")
    session.merge(MemoryRow(id=entry.id, project=entry.project, review=entry.review, entry=stored, updated_at=now()))


def notes(database: Database, project: str) -> list[Note]:
    with database.read() as session:
        rows = session.scalars(select(NoteRow).filter_by(project=project).order_by(NoteRow.updated_at.desc()))
        return [Note.model_validate(row, from_attributes=True) for row in rows]


def holds_anything(database: Database, project: str) -> bool:
    with database.read() as session:
        return inspect(session.connection()).has_table(MemoryRow.__tablename__) and any(
            session.scalar(select(table.id).filter_by(project=project).limit(1)) for table in (MemoryRow, NoteRow)
        )


def as_markdown(entry: MemoryEntry) -> str:
    parts = {
        "Service": entry.service,
        "Alert": entry.alert,
        "Symptom": "; ".join(filter(None, [entry.symptom, *(sign.text for sign in entry.signature.symptoms[:3])])),
        f"Cause ({entry.review})": entry.cause,
        "Fix": entry.fix,
    }
    return "\n".join([f"# {entry.title}", *(f"{name}: {text}" for name, text in parts.items() if text)])
