"""Who may come in, what they did and spent, and which server runs each background job."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from inquest.store.base import Row, now


class TokenRow(Row):
    __tablename__ = "tokens"

    id: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    user: Mapped[str]
    roles: Mapped[dict[str, Any]]
    is_session: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]


class AuditRow(Row):
    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    time: Mapped[datetime] = mapped_column(default=now)
    user: Mapped[str]
    action: Mapped[str]
    project: Mapped[str | None]
    subject: Mapped[str]
    detail: Mapped[str]


class SpendingRow(Row):
    __tablename__ = "spending"
    __table_args__ = (Index("ix_spending_user", "user", "time"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    time: Mapped[datetime] = mapped_column(default=now)
    user: Mapped[str]
    tokens: Mapped[int]
    cost: Mapped[float | None]


class LeaseRow(Row):
    __tablename__ = "leases"

    name: Mapped[str] = mapped_column(primary_key=True)
    owner: Mapped[str]
    until: Mapped[datetime]
