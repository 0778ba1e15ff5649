"""What the engineer reports, and what the sources cover."""

from datetime import datetime
from typing import Literal

from inquest.domain.base import Model

Severity = Literal["low", "medium", "high", "critical"]
Status = Literal["queued", "running", "awaiting_approval", "done", "failed", "cancelled"]


class Incident(Model):
    description: str
    project: str = "default"
    since: datetime | None = None
    until: datetime | None = None
    revision: str | None = None
    """What production runs, as the engineer or the alert named it."""
    service: str | None = None
    alert: str | None = None
    labels: dict[str, str] = {}
    is_over: bool = False
    """The symptom has ended, so a healthy tail of the data does not speak against it."""
    use_memory: bool = True
    use_lab: bool = True


class Window(Model):
    """When the trouble began, and who says so. Earlier data is the baseline."""

    since: datetime | None = None
    until: datetime | None = None
    basis: Literal["given", "description", "data", "unknown"] = "unknown"


class Coverage(Model):
    """What one source holds. Health can be claimed only for a service and a time that some source covers."""

    source: str
    kind: Literal["logs", "metrics", "traces", "code", "platform", "docs", "database"]
    start: datetime | None = None
    end: datetime | None = None
    services: list[str] = []
    records: int = 0


class Gap(Model):
    what: str
    why: str
