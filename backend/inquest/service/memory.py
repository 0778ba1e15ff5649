"""What is remembered of incidents, and people's word on it."""

import uuid

from sqlalchemy.orm import Session

from inquest.domain.access import User
from inquest.domain.errors import BadInputError, ConflictError, NotFoundError
from inquest.domain.investigation import Investigation
from inquest.domain.knowledge import MemoryEntry, PastPostmortem, Review
from inquest.knowledge import memory
from inquest.service import audit, investigations
from inquest.service.context import Context
from inquest.service.inputs import checked_text
from inquest.service.projects import choose_project
from inquest.store.base import now
from inquest.store.journal import StoredJournal

MAX_FIELD_CHARACTERS = 4000


def remember(context: Context, investigation: Investigation) -> None:
    """A newer report replaces the entry, unless a person has vouched for it or has rejected the same cause."""
    report = investigation.report
    known = _find(context, investigation.id)
    if report is None or (known and known.version >= report.version):
        return
    from inquest.agent.lessons import lesson_of
    from inquest.agent.run import last_case

    entry = lesson_of(investigation, report, last_case(StoredJournal(context.database, investigation.id)))
    with context.database.write() as session:
        known = _locked(context, session, entry.id)
        if known and (known.review == "confirmed" or known.cause == entry.cause):
            entry = known.model_copy(update={"version": entry.version})
        memory.save(session, entry)


def get(context: Context, user: User, entry_id: str) -> MemoryEntry:
    entry = _find(context, entry_id)
    if entry is None:
        # The hook that remembers may not have run yet.
        investigation = investigations.get(context, entry_id)
        user.require("viewer", investigation.project)
        remember(context, investigation)
        entry = _find(context, entry_id)
    if entry is None:
        raise ConflictError("The investigation has no report yet; wait for it.")
    user.require("viewer", entry.project)
    return entry


def entries(context: Context, user: User, project: str | None = None) -> list[MemoryEntry]:
    """Newest first."""
    found = memory.entries(context.database, choose_project(context, user, project, "viewer").name)
    return sorted(found, key=lambda entry: entry.occurred_at, reverse=True)


def confirm(
    context: Context, user: User, entry_id: str, cause: str | None = None, fix: str | None = None
) -> MemoryEntry:
    """Vouch for an entry. A cause other than the one it holds is a correction."""
    return _review(context, user, entry_id, "confirmed", cause, fix)


def reject(context: Context, user: User, entry_id: str) -> MemoryEntry:
    return _review(context, user, entry_id, "rejected")


def import_postmortem(context: Context, user: User, postmortem: PastPostmortem) -> MemoryEntry:
    entry = MemoryEntry(
        id=uuid.uuid4().hex[:12],
        project=choose_project(context, user, postmortem.project, "responder").name,
        origin="postmortem",
        title=" ".join(checked_field(postmortem.title, "title").split()),
        symptom=checked_field(postmortem.symptom, "symptom"),
        cause=checked_field(postmortem.cause, "cause"),
        fix=optional_field(postmortem.fix, "fix"),
        service=optional_field(postmortem.service, "service") or None,
        review="confirmed",
        is_corrected=True,
        reviewed_by=user.name,
        occurred_at=now(),
    )
    with context.database.write() as session:
        memory.save(session, entry)
        audit.record(session, user.name, "postmortem imported", entry.id, entry.project, entry.title)
    return entry


def checked_field(text: str, what: str) -> str:
    if not text.strip():
        raise BadInputError(f"The {what} is empty; write a sentence.")
    if len(text) > MAX_FIELD_CHARACTERS:
        raise BadInputError(f"The {what} is over {MAX_FIELD_CHARACTERS:,} characters; shorten it.")
    return checked_text(text, what)


def optional_field(text: str | None, what: str) -> str:
    return checked_field(text, what) if text and text.strip() else ""


def _review(
    context: Context, user: User, entry_id: str, review: Review, cause: str | None = None, fix: str | None = None
) -> MemoryEntry:
    user.require("responder", get(context, user, entry_id).project)
    with context.database.write() as session:
        entry = _locked(context, session, entry_id)
        if entry is None:
            raise NotFoundError("That incident is no longer remembered; reload the page.")
        if cause is not None and (cause := checked_field(cause, "cause")) != entry.cause:
            _correct(entry, cause)
        if review == "confirmed" and not entry.cause:
            raise BadInputError("The investigation found no cause; say what it was.")
        entry.fix = entry.fix if fix is None else optional_field(fix, "fix")
        entry.review, entry.reviewed_by = review, user.name
        memory.save(session, entry)
        audit.record(session, user.name, f"cause {review}", entry.id, entry.project, entry.cause)
    return entry


def _correct(entry: MemoryEntry, cause: str) -> None:
    """The symptoms stand. What the report concluded from them stands only where the person repeats it."""
    known = entry.signature
    if not (known.commit and known.commit[:7] in cause):
        known.commit, known.kind, entry.fix = None, "other", ""
    entry.cause, entry.is_corrected = cause, True


def _find(context: Context, entry_id: str) -> MemoryEntry | None:
    with context.database.read() as session:
        return memory.load(session, entry_id)


def _locked(context: Context, session: Session, entry_id: str) -> MemoryEntry | None:
    context.database.lock(session, f"memory {entry_id}")
    return memory.load(session, entry_id)
