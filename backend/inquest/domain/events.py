"""The one stream of typed events that the terminal, SSE, the stored trace and chat all consume."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from inquest.domain.actions import ActionResult, Decision
from inquest.domain.base import Model
from inquest.domain.evidence import Evidence, Hypothesis, ToolStatus
from inquest.domain.incident import Gap, Status

Phase = Literal["triage", "survey", "plan", "explore", "hypothesize", "verify", "lab", "score", "fix", "report"]


class StatusChanged(Model):
    type: Literal["status"] = "status"
    status: Status
    detail: str = ""


class PhaseStarted(Model):
    type: Literal["phase"] = "phase"
    phase: Phase


class Planned(Model):
    type: Literal["plan"] = "plan"
    steps: list[str]


class ToolCalled(Model):
    type: Literal["tool_call"] = "tool_call"
    receipt: str
    tool: str
    arguments: dict[str, Any]
    reason: str
    """The call in plain words."""


class ToolAnswered(Model):
    type: Literal["tool_result"] = "tool_result"
    receipt: str
    status: ToolStatus
    summary: str


class HypothesisChanged(Model):
    type: Literal["hypothesis"] = "hypothesis"
    hypothesis: Hypothesis


class EvidenceFound(Model):
    type: Literal["evidence"] = "evidence"
    evidence: Evidence


class ProvisionalDiagnosis(Model):
    type: Literal["provisional"] = "provisional"
    summary: str
    mitigation: str = ""


class LabProgress(Model):
    type: Literal["lab"] = "lab"
    stage: Literal["environment", "reproduce", "bisect", "minimise", "prove"]
    message: str
    commit: str | None = None
    outcome: Literal["passed", "failed", "untestable"] | None = None
    remaining: int | None = None
    """Commits that may still be the culprit."""
    estimate_seconds: float | None = None


class ModelUsed(Model):
    type: Literal["model"] = "model"
    step: str
    model: str
    prompt_tokens: int
    completion_tokens: int
    cost: float | None


class GapFound(Model):
    type: Literal["gap"] = "gap"
    gap: Gap


class Noted(Model):
    type: Literal["note"] = "note"
    text: str


class HintGiven(Model):
    type: Literal["hint"] = "hint"
    text: str
    by: str = ""


class ReportReady(Model):
    type: Literal["report"] = "report"
    version: int
    headline: str


class Decided(Model):
    type: Literal["decision"] = "decision"
    decision: Decision


class Acted(Model):
    type: Literal["action"] = "action"
    result: ActionResult


Event = Annotated[
    StatusChanged
    | PhaseStarted
    | Planned
    | ToolCalled
    | ToolAnswered
    | HypothesisChanged
    | EvidenceFound
    | ProvisionalDiagnosis
    | LabProgress
    | ModelUsed
    | GapFound
    | Noted
    | HintGiven
    | ReportReady
    | Decided
    | Acted,
    Field(discriminator="type"),
]


class StoredEvent(Model):
    id: int
    time: datetime
    event: Event
