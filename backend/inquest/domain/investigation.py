"""An investigation as lists and pages show it."""

from datetime import datetime
from typing import Literal

from inquest.domain.actions import ActionResult, Decision
from inquest.domain.base import Model
from inquest.domain.incident import Incident, Severity, Status
from inquest.domain.report import Outcome, Report

ACTIVE: tuple[Status, ...] = ("queued", "running")


class InvestigationSummary(Model):
    id: str
    project: str
    description: str
    status: Status
    started_by: str
    created_at: datetime
    finished_at: datetime | None
    version: int
    """Of the newest report; 0 before the first."""
    headline: str
    outcome: Outcome | None
    standing: Literal["reproduced", "corroborated"] | None
    severity: Severity | None
    service: str | None
    patch_kind: Literal["fix", "rollback", "partly_verified"] | None
    confidence: float | None
    seconds: float | None
    cost: float | None


class Investigation(InvestigationSummary):
    incident: Incident
    report: Report | None = None
    hints: list[str]
    decision: Decision | None
    action: ActionResult | None
    error: str | None
    """Why it failed."""
    last_event: int
