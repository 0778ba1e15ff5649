"""Alerts, the incidents that they fold into, and the signed deliveries that must not come twice."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from inquest.store.base import Row, now


class AlertIncidentRow(Row):
    __tablename__ = "alert_incidents"

    key: Mapped[str] = mapped_column(primary_key=True)
    """That of the alert which opened it."""
    project: Mapped[str]
    investigation_id: Mapped[str | None] = mapped_column(index=True)
    """None between storing the alert and queueing its investigation."""
    first_start: Mapped[datetime]
    last_start: Mapped[datetime] = mapped_column(index=True)
    ties: Mapped[list[str]]
    place: Mapped[dict[str, Any]]
    cause: Mapped[str | None]
    """Equal for two incidents whose investigations found the same cause."""


class AlertRow(Row):
    __tablename__ = "alerts"

    key: Mapped[str] = mapped_column(primary_key=True)
    incident_key: Mapped[str | None] = mapped_column(index=True)
    """None while no project takes it."""
    started_at: Mapped[datetime]
    alert: Mapped[dict[str, Any]]


class AlertDeliveryRow(Row):
    __tablename__ = "alert_deliveries"

    digest: Mapped[str] = mapped_column(primary_key=True)
    received_at: Mapped[datetime] = mapped_column(default=now, index=True)
