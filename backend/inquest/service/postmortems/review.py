"""An engineer's part: editing the document, and signing it off."""

import re

from sqlalchemy.orm import Session

from inquest.domain.access import Role, User
from inquest.domain.errors import BadInputError, ConflictError
from inquest.domain.masking import mask
from inquest.service import audit, investigations, memory
from inquest.service.context import Context
from inquest.service.inputs import checked_text
from inquest.service.postmortems.publishing import publish
from inquest.service.postmortems.records import postmortem_row
from inquest.store.base import now
from inquest.store.tables.postmortems import PostmortemRow

MAX_BODY_CHARACTERS = 200_000
MAX_TITLE_CHARACTERS = 200
_MAX_REMEMBERED = 3000


def edit(context: Context, user: User, postmortem_id: str, revision: int, title: str, body: str) -> None:
    title = " ".join(checked_text(title, "title").split())
    if not body.strip() or len(body) > MAX_BODY_CHARACTERS or len(title) > MAX_TITLE_CHARACTERS:
        raise BadInputError(
            f"The text takes 1 to {MAX_BODY_CHARACTERS:,} characters, the title {MAX_TITLE_CHARACTERS}; mend it."
        )
    with context.database.write() as session:
        row = _under_review(session, user, "responder", postmortem_id, revision)
        row.title, row.body, row.revision = title, mask(body.replace("\r\n", "\n").strip()), revision + 1
        audit.record(session, user.name, "edit postmortem", row.id, row.project)
    publish(context, postmortem_id)


def sign_off(context: Context, user: User, postmortem_id: str, revision: int) -> None:
    with context.database.write() as session:
        row = _under_review(session, user, "approver", postmortem_id, revision)
        row.signed_by, row.signed_at, row.revision = user.name, now(), revision + 1
        audit.record(session, user.name, "sign off postmortem", row.id, row.project, f"revision {revision}")
        body = row.body
    publish(context, postmortem_id)
    _confirm_in_memory(context, user, postmortem_id, body, is_edited=revision > 1)


def _confirm_in_memory(context: Context, user: User, postmortem_id: str, body: str, *, is_edited: bool) -> None:
    """The signed words take the place of the blind investigation's, where they may differ."""
    if report := investigations.get(context, postmortem_id).report:
        cause = _section(body, "cause") if is_edited or report.root_cause is None else None
        if cause or report.root_cause:
            memory.confirm(context, user, postmortem_id, cause, _section(body, "resolution|fix|mitigation"))


def _section(body: str, heading: str) -> str | None:
    found = re.search(rf"(?ims)^#+ (?:root )?(?:{heading})\b[^\n]*\n(.*?)(?=^#|\Z)", body)
    text = re.sub(r" \[E\d+(?:, E\d+)*\]|\\(?=\W|_)|(?m:^- )", "", found[1]).strip() if found else ""
    return text[:_MAX_REMEMBERED] if text not in ("", "We don't know.") else None


def _under_review(session: Session, user: User, role: Role, postmortem_id: str, revision: int) -> PostmortemRow:
    row = postmortem_row(session, postmortem_id, lock=True)
    user.require(role, row.project)
    if row.signed_at:
        raise ConflictError("The postmortem has been signed off, and can no longer be changed.")
    if not row.revision:
        raise ConflictError("The postmortem is not written yet; wait for it.")
    if revision != row.revision:
        raise ConflictError("Someone has changed the postmortem meanwhile; reload it, and try again.")
    return row
