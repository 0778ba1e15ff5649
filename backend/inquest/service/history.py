"""Lists of past investigations, and the figures about them."""

import statistics
from collections import Counter
from datetime import date, timedelta
from typing import Any

from pydantic import Field
from sqlalchemy import Select, func, or_, select

from inquest.domain.access import User
from inquest.domain.base import Model
from inquest.domain.incident import Status
from inquest.domain.investigation import InvestigationSummary
from inquest.domain.report import Outcome
from inquest.service.context import Context
from inquest.store.base import now
from inquest.store.tables.investigations import InvestigationRow

_SEARCHED = (InvestigationRow.id, InvestigationRow.description, InvestigationRow.headline, InvestigationRow.service)


class Search(Model):
    q: str = Field(default="", max_length=200, description="Words that the id, description, headline or service holds.")
    project: str | None = None
    status: Status | None = None
    outcome: Outcome | None = None
    limit: int = Field(default=25, ge=1, le=200)
    offset: int = Field(default=0, ge=0, le=1_000_000_000)


class InvestigationPage(Model):
    items: list[InvestigationSummary]
    total: int


class Day(Model):
    day: date
    investigations: int
    proven: int


class Dashboard(Model):
    days: list[Day]
    investigations: int
    reported: int
    """Those that have a report."""
    root_causes: int
    proven: int
    """Those whose cause the lab reproduced."""
    fixes: int
    awaiting_approval: int
    median_seconds: float | None
    cost: float
    unpriced: int
    """Investigations that used a model of unknown price, and are missing from `cost`."""


def search(context: Context, user: User, wanted: Search) -> InvestigationPage:
    query = _visible(select(InvestigationRow.id), user, wanted.project)
    for name in ("status", "outcome"):
        if value := getattr(wanted, name):
            query = query.filter_by(**{name: value})
    for word in wanted.q.split():
        query = query.where(or_(*(column.icontains(word, autoescape=True) for column in _SEARCHED)))
    columns = [getattr(InvestigationRow, name) for name in InvestigationSummary.model_fields]
    newest = query.with_only_columns(*columns).order_by(InvestigationRow.created_at.desc(), InvestigationRow.id.desc())
    with context.database.read() as session:
        rows = session.execute(newest.limit(wanted.limit).offset(wanted.offset))
        items = [InvestigationSummary.model_validate(row._asdict()) for row in rows]
        total = session.execute(select(func.count()).select_from(query.subquery())).scalar_one()
    return InvestigationPage(items=items, total=total)


def dashboard(context: Context, user: User, days: int, project: str | None = None) -> Dashboard:
    first = now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days - 1)
    names = ("created_at", "status", "outcome", "standing", "patch_kind", "seconds", "cost")
    query = select(*(getattr(InvestigationRow, name) for name in names)).where(InvestigationRow.created_at >= first)
    with context.database.read() as session:
        rows = session.execute(_visible(query, user, project)).all()
    reported = [row for row in rows if row.outcome]
    started = Counter(row.created_at.date() for row in rows)
    proven = Counter(row.created_at.date() for row in rows if row.standing == "reproduced")
    dates = [(first + timedelta(days=offset)).date() for offset in range(days)]
    return Dashboard(
        days=[Day(day=day, investigations=started[day], proven=proven[day]) for day in dates],
        investigations=len(rows),
        reported=len(reported),
        root_causes=sum(row.outcome == "root_cause" for row in rows),
        proven=proven.total(),
        fixes=sum(row.patch_kind == "fix" for row in rows),
        awaiting_approval=sum(row.status == "awaiting_approval" for row in rows),
        median_seconds=statistics.median(row.seconds for row in reported) if reported else None,
        cost=sum(row.cost or 0 for row in reported),
        unpriced=sum(row.cost is None for row in reported),
    )


def count_by_status(context: Context) -> dict[Status, int]:
    with context.database.read() as session:
        counts = session.execute(select(InvestigationRow.status, func.count()).group_by(InvestigationRow.status))
        return {row[0]: row[1] for row in counts}


def _visible(query: Select[Any], user: User, project: str | None) -> Select[Any]:
    if (projects := user.projects()) is not None:
        query = query.where(InvestigationRow.project.in_(projects))
    return query.where(InvestigationRow.project == project) if project else query
