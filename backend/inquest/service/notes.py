"""Engineers' notes, which later investigations cite."""

import uuid

from sqlalchemy.orm import Session

from inquest.domain.access import User
from inquest.domain.errors import NotFoundError
from inquest.domain.knowledge import Note
from inquest.knowledge import memory
from inquest.service import audit
from inquest.service.context import Context
from inquest.service.memory import checked_field, optional_field
from inquest.service.projects import choose_project
from inquest.store.base import now
from inquest.store.tables.knowledge import NoteRow


def notes(context: Context, user: User, project: str | None = None) -> list[Note]:
    return memory.notes(context.database, choose_project(context, user, project, "viewer").name)


def add(context: Context, user: User, project: str | None, text: str, service: str | None = None) -> Note:
    row = NoteRow(id=uuid.uuid4().hex[:12], project=choose_project(context, user, project, "responder").name)
    with context.database.write() as session:
        return _write(session, user, row, text, service)


def edit(context: Context, user: User, note_id: str, text: str, service: str | None = None) -> Note:
    with context.database.write() as session:
        return _write(session, user, _editable(session, user, note_id), text, service)


def remove(context: Context, user: User, note_id: str) -> None:
    with context.database.write() as session:
        row = _editable(session, user, note_id)
        session.delete(row)
        audit.record(session, user.name, "note removed", row.id, row.project, row.text)


def _write(session: Session, user: User, row: NoteRow, text: str, service: str | None) -> Note:
    row.text, row.service = checked_field(text, "note"), optional_field(service, "service") or None
    row.author, row.updated_at = user.name, now()
    session.add(row)
    audit.record(session, user.name, "note written", row.id, row.project, row.text)
    return Note.model_validate(row, from_attributes=True)


def _editable(session: Session, user: User, note_id: str) -> NoteRow:
    row = session.get(NoteRow, note_id)
    if row is None:
        raise NotFoundError("There is no such note; it may have been removed.")
    user.require("responder", row.project)
    return row
