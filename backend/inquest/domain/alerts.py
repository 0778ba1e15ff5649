"""Alerts, in one shape whoever sent them."""

from datetime import datetime
from typing import Literal

from inquest.domain.base import Model

AlertSource = Literal["alertmanager", "grafana", "pagerduty", "sentry", "datadog", "dynatrace"]
AlertOutcome = Literal["started", "folded", "repeated", "resolved", "ignored", "unrouted"]


class Alert(Model):
    source: AlertSource
    key: str
    """The same in every notice about one firing. The firings of what can be reopened differ only after a space."""
    name: str
    """The rule or monitor."""
    summary: str
    labels: dict[str, str] = {}
    service: str | None = None
    group: str | None = None
    """The group in which the sender put it."""
    started_at: datetime | None = None
    is_resolved: bool = False
    url: str | None = None


class Acknowledgement(Model):
    """What became of one delivery."""

    outcomes: dict[AlertOutcome, int] = {}
    investigations: list[str] = []
    is_replay: bool = False


class IncidentAlerts(Model):
    alerts: list[Alert] = []
    """The earliest ones."""
    total: int = 0
    linked: list[str] = []
    """Investigations of other alerts, at the same time, that found the same cause."""
