"""Postmortems, from the account to the signed document."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from inquest.store.base import Row, now


class PostmortemRow(Row):
    __tablename__ = "postmortems"

    id: Mapped[str] = mapped_column(primary_key=True)
    """Also that of its blind investigation, which never reads this table."""
    project: Mapped[str]
    account: Mapped[str]
    since: Mapped[datetime | None]
    until: Mapped[datetime | None]
    started_by: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    title: Mapped[str]
    draft: Mapped[dict[str, Any] | None]
    level: Mapped[str | None]
    body: Mapped[str] = mapped_column(default="")
    trace: Mapped[str] = mapped_column(default="")
    revision: Mapped[int] = mapped_column(default=0)
    """0 until it is written."""
    published_revision: Mapped[int] = mapped_column(default=0)
    number: Mapped[int | None] = mapped_column(unique=True)
    location: Mapped[str | None]
    publish_error: Mapped[str | None]
    signed_by: Mapped[str | None]
    signed_at: Mapped[datetime | None]
