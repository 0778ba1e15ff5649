"""Starts the blind investigation, and writes the postmortem when that has come to rest."""

from datetime import datetime

from sqlalchemy import or_, select

from inquest.domain.access import User
from inquest.domain.events import ModelUsed
from inquest.domain.incident import Gap
from inquest.domain.investigation import ACTIVE, Investigation
from inquest.domain.report import Report, Usage
from inquest.service import investigations, limits
from inquest.service.context import Context
from inquest.service.inputs import checked_text
from inquest.service.postmortems.publishing import publish
from inquest.service.postmortems.records import postmortem_row
from inquest.settings.project import Project
from inquest.store.tables.investigations import InvestigationRow
from inquest.store.tables.postmortems import PostmortemRow

_NOTHING_TO_WRITE = (*ACTIVE, "cancelled")


def start(
    context: Context,
    user: User,
    account: str,
    project: Project,
    *,
    window: tuple[datetime | None, datetime | None] = (None, None),
    key: str | None = None,
    owner: str | None = None,
) -> str:
    """`key` and `owner` are as for an investigation, whose id the postmortem shares."""
    from inquest.postmortem.account import read_account
    from inquest.postmortem.blind import blind_incident
    from inquest.postmortem.wording import shortened

    account, (since, until) = checked_text(account, "account"), window
    incident = blind_incident(read_account(account), context.config, project, since)
    started = investigations.start(context, user, incident, project, key=key, owner=owner)
    with context.database.write() as session:
        context.database.lock(session, started)
        if session.get(PostmortemRow, started) is None:
            row = PostmortemRow(id=started, project=project.name, account=account, since=since, until=until)
            row.started_by, row.title = user.name, shortened(account, 80)
            session.add(row)
    return started


def complete(context: Context, postmortem_id: str) -> None:
    """Write it, unless it is written or its investigation is still at work or was cancelled, and publish it."""
    with context.database.read() as session:
        row = postmortem_row(session, postmortem_id)
    if not row.revision:
        investigation = investigations.get(context, postmortem_id)
        if investigation.status in _NOTHING_TO_WRITE:
            return
        _write(context, row, investigation)
    publish(context, postmortem_id)


def unfinished(context: Context) -> list[str]:
    """Those that a crash left unwritten, or that could not be published."""
    is_unwritten = (
        (PostmortemRow.revision == 0)
        & InvestigationRow.status.not_in(_NOTHING_TO_WRITE)
        & InvestigationRow.hooks_due.is_(None)
    )
    query = select(PostmortemRow.id).join(InvestigationRow, InvestigationRow.id == PostmortemRow.id)
    query = query.where(or_(is_unwritten, PostmortemRow.published_revision < PostmortemRow.revision))
    with context.database.read() as session:
        return list(session.scalars(query.order_by(PostmortemRow.created_at)))


def _write(context: Context, asked: PostmortemRow, investigation: Investigation) -> None:
    from inquest.postmortem.rendering import render_body, render_trace
    from inquest.postmortem.writer import Writer

    def count_use(model: str, usage: Usage) -> None:
        if usage.model_calls:
            spent = usage.model_dump(include={"prompt_tokens", "completion_tokens", "cost"})
            limits.count_model_use(
                context, User(name=asked.started_by), ModelUsed(step="postmortem", model=model, **spent)
            )

    report = _blind_report(investigation)
    writer = Writer(
        context.config, investigations.project_of(context, asked.id), investigation.incident, report, count_use
    )
    draft = writer.draft(asked.account, asked.since, asked.until)
    body = render_body(draft, context.config.postmortems.template)
    with context.database.write() as session:
        row = postmortem_row(session, asked.id, lock=True)
        if not row.revision:
            row.draft, row.title, row.level = draft.model_dump(mode="json"), draft.title, draft.level
            row.body, row.trace, row.revision = body, render_trace(report, draft), 1


def _blind_report(investigation: Investigation) -> Report:
    """A hint could have told the investigator the story, and then its finding is no longer independent."""
    if investigation.report and not investigation.hints:
        return investigation.report
    why = "It was given a hint, so it was not blind." if investigation.hints else investigation.error or "It failed."
    return Report(
        id=investigation.id,
        description=investigation.description,
        outcome="inconclusive",
        gaps=[Gap(what="The blind investigation gave no result", why=why)],
    )
