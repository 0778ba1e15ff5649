"""An investigation, and the record that its run leaves."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from inquest.domain.incident import Status
from inquest.store.base import Row, StorableText, now


class InvestigationRow(Row):
    __tablename__ = "investigations"
    __table_args__ = (Index("ix_investigations_newest", "created_at", "id"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str]
    description: Mapped[str]
    status: Mapped[Status] = mapped_column(StorableText, index=True)
    error: Mapped[str | None]
    started_by: Mapped[str]
    charged_to: Mapped[str] = mapped_column(server_default="")
    """Whoever started or last reopened it. The run counts against their limits."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]
    pruned_at: Mapped[datetime | None]
    """When retention removed what it would need to go on."""
    incident: Mapped[dict[str, Any]]
    settings: Mapped[dict[str, Any]]
    """The project as it was when the run began, with secrets masked."""
    last_event: Mapped[int] = mapped_column(default=0)
    hints: Mapped[list[str]] = mapped_column(default=list)

    owner: Mapped[str | None]
    """The process that is running it. No other may write to its journal."""
    lease_until: Mapped[datetime | None]
    takeovers: Mapped[int] = mapped_column(default=0)
    hooks_due: Mapped[datetime | None] = mapped_column(index=True)
    """Set until the hooks have heard that it finished: the time from which any process may tell them."""

    decision: Mapped[dict[str, Any] | None]
    """While the status is queued or running, this decision is the work to do."""
    action: Mapped[dict[str, Any] | None]

    # Copied from the newest report, so that lists never open one.
    version: Mapped[int] = mapped_column(default=0)
    headline: Mapped[str] = mapped_column(default="")
    outcome: Mapped[str | None]
    standing: Mapped[str | None]
    severity: Mapped[str | None]
    service: Mapped[str | None]
    patch_kind: Mapped[str | None]
    confidence: Mapped[float | None]
    seconds: Mapped[float | None]
    cost: Mapped[float | None]


class _OfInvestigation:
    investigation_id: Mapped[str] = mapped_column(
        ForeignKey("investigations.id", ondelete="CASCADE"), primary_key=True, sort_order=-1
    )


class EventRow(_OfInvestigation, Row):
    __tablename__ = "events"
    __table_args__ = (Index("ix_events_key", "investigation_id", "key", unique=True),)

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    key: Mapped[str | None]
    time: Mapped[datetime] = mapped_column(default=now)
    event: Mapped[dict[str, Any]]


class MemoRow(_OfInvestigation, Row):
    """The result of a finished call, which a resumed run reads back."""

    __tablename__ = "memos"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(JSON)


class ReceiptRow(_OfInvestigation, Row):
    __tablename__ = "receipts"

    id: Mapped[str] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    receipt: Mapped[dict[str, Any]]


class ReportRow(_OfInvestigation, Row):
    __tablename__ = "reports"

    version: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    created_at: Mapped[datetime] = mapped_column(default=now)
    report: Mapped[dict[str, Any]]
    """Without its receipts, which versions share and retention removes."""
    receipts: Mapped[list[str]]
