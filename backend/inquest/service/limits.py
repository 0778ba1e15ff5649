"""Limits on each user who signed in: requests, concurrent runs and the day's model cost."""

import threading
import time
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from inquest.domain.access import LimitError, User
from inquest.domain.events import ModelUsed
from inquest.domain.investigation import ACTIVE
from inquest.service.context import Context
from inquest.store.base import now
from inquest.store.journal import count_spending
from inquest.store.tables.investigations import InvestigationRow
from inquest.store.tables.team import SpendingRow


class RateLimiter:
    """A token bucket per user, which holds a minute's worth of requests."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def admit(self, user: User) -> None:
        if not user.signed_in:
            return
        per_second = self._per_minute / 60
        with self._lock:
            moment = time.monotonic()
            left, then = self._buckets.get(user.name, (self._per_minute, moment))
            left = min(self._per_minute, left + (moment - then) * per_second)
            if left < 1:
                raise LimitError(f"More than {self._per_minute} requests a minute; slow down.", (1 - left) / per_second)
            self._buckets[user.name] = (left - 1, moment)


def admit_run(context: Context, session: Session, user: User) -> None:
    """Called in the transaction that queues the run, so that requests which race cannot all slip through."""
    if not user.signed_in:
        return
    context.database.lock(session, f"runs of {user.name}")
    allowed = context.config.server.limits.concurrent_runs
    active = select(func.count()).where(InvestigationRow.charged_to == user.name, InvestigationRow.status.in_(ACTIVE))
    if session.execute(active).scalar_one() >= allowed:
        raise LimitError(f"You have {allowed} investigations under way; wait for one, or cancel it.", retry_after=30)
    _check_spending(context, session, user)


def admit_model_use(context: Context, user: User) -> None:
    """For work outside an investigation that may call a model."""
    if user.signed_in:
        with context.database.read() as session:
            _check_spending(context, session, user)


def count_model_use(context: Context, user: User, usage: ModelUsed) -> None:
    """For a call outside an investigation. A journal counts the calls that it is told of."""
    with context.database.write() as session:
        count_spending(session, user.name, usage)


def _check_spending(context: Context, session: Session, user: User) -> None:
    limits = context.config.server.limits
    midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
    totals = select(func.sum(SpendingRow.cost), func.sum(SpendingRow.tokens).filter(SpendingRow.cost.is_(None)))
    cost, unpriced = session.execute(totals.where(SpendingRow.user == user.name, SpendingRow.time >= midnight)).one()
    if (cost or 0) >= limits.daily_cost or (unpriced or 0) >= limits.daily_tokens:
        tomorrow = midnight + timedelta(days=1)
        raise LimitError(
            "Your model budget for today is spent; it renews at 00:00 UTC.", (tomorrow - now()).total_seconds()
        )
