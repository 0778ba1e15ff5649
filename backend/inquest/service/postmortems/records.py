"""Stored postmortems, as doors and destinations see them."""

from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from inquest.actions.publishing import Document
from inquest.domain.access import User
from inquest.domain.errors import NotFoundError
from inquest.domain.postmortem import Postmortem, PostmortemStatus, PostmortemSummary
from inquest.reports.markup import plain
from inquest.service.context import Context
from inquest.store.events import investigation_row
from inquest.store.tables.postmortems import PostmortemRow


def get(context: Context, postmortem_id: str) -> Postmortem:
    with context.database.read() as session:
        return _whole(context, session, postmortem_row(session, postmortem_id))


def find(context: Context, investigation_id: str) -> Postmortem | None:
    """The postmortem whose blind investigation this is."""
    with context.database.read() as session:
        row = session.get(PostmortemRow, investigation_id)
        return _whole(context, session, row) if row else None


def listed(context: Context, user: User, limit: int, offset: int) -> list[PostmortemSummary]:
    """The newest first."""
    query = select(PostmortemRow).order_by(PostmortemRow.created_at.desc()).limit(limit).offset(offset)
    query = query.options(defer(PostmortemRow.draft), defer(PostmortemRow.body), defer(PostmortemRow.trace))
    if (projects := user.projects()) is not None:
        query = query.where(PostmortemRow.project.in_(projects))
    with context.database.read() as session:
        return [_summary(context, session, row) for row in session.scalars(query)]


def link(context: Context, postmortem_id: str) -> str | None:
    return context.url and f"{context.url}/postmortems/{postmortem_id}"


def postmortem_row(session: Session, postmortem_id: str, *, lock: bool = False) -> PostmortemRow:
    if row := session.get(PostmortemRow, postmortem_id, with_for_update=lock):
        return row
    raise NotFoundError(f"There is no postmortem {postmortem_id[:40]!r}; check the id.")


def document_of(context: Context, row: PostmortemRow) -> Document:
    """The status stands outside the body, so that neither a template nor an edit can leave it out."""
    status = "Pending review"
    if row.signed_by and row.signed_at:
        status = f"Signed off by {plain(row.signed_by)} on {row.signed_at:%Y-%m-%d}"
    head = f"**Status: {status}** · Confidence in the account: {row.level} · Postmortem {row.id}"
    return Document(row.id, _name(context, row), row.title, f"{head}\n\n{row.body}", row.trace)


def _name(context: Context, row: PostmortemRow) -> str | None:
    return f"{context.config.postmortems.prefix}-{row.number:03}" if row.number else None


def _status(session: Session, row: PostmortemRow) -> PostmortemStatus:
    if row.revision:
        return "signed_off" if row.signed_at else "pending_review"
    return "cancelled" if investigation_row(session, row.id).status == "cancelled" else "investigating"


def _summary(context: Context, session: Session, row: PostmortemRow) -> PostmortemSummary:
    stored = {name: getattr(row, name) for name in PostmortemSummary.model_fields if hasattr(PostmortemRow, name)}
    return PostmortemSummary.model_validate(stored | {"status": _status(session, row), "name": _name(context, row)})


def _whole(context: Context, session: Session, row: PostmortemRow) -> Postmortem:
    return Postmortem(
        **dict(_summary(context, session, row)),
        account=row.account,
        revision=row.revision,
        checks=row.draft["checks"] if row.draft else [],
        body=row.body,
        markdown=document_of(context, row).markdown if row.revision else "",
    )
