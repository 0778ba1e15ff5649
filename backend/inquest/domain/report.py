"""The report: the contract's JSON."""

from typing import Literal

from inquest.domain.actions import Offer
from inquest.domain.base import Model
from inquest.domain.changes import Change, Suspect
from inquest.domain.evidence import CauseKind, Dropped, Evidence, Hypothesis, Receipt
from inquest.domain.incident import Coverage, Gap, Severity, Window
from inquest.domain.lab import Bisection, Patch, Reproduction
from inquest.domain.logs import Series
from inquest.domain.telemetry import ServiceMap

Outcome = Literal["root_cause", "no_fault", "inconclusive"]


class RootCause(Model):
    summary: str
    standing: Literal["reproduced", "corroborated"]
    service: str | None = None
    commit: str | None = None
    files: list[str] = []
    evidence: list[str] = []
    kind: CauseKind = "other"
    severity: Severity = "medium"
    subjects: dict[str, str] = {}
    hypothesis: str | None = None


class Terms(Model):
    c: float
    s: float
    v: float
    h: float
    f: float
    x: float


class TermNote(Model):
    term: str
    name: str
    weight: float
    why: str
    applies: bool = True


class Confidence(Model):
    score: float
    terms: Terms
    notes: list[TermNote] = []


class Sentence(Model):
    text: str
    evidence: list[str] = []
    kind: Literal["fact", "inference"] = "fact"


class Usage(Model):
    seconds: float = 0
    tool_calls: int = 0
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = 0
    """In US dollars; None when a model's price is unknown."""


class RelatedIncident(Model):
    id: str
    title: str
    cause: str = ""
    confirmed: bool = False
    similarity: float = 0


class Report(Model):
    id: str
    version: int = 1
    description: str = ""
    revision: str | None = None
    outcome: Outcome
    headline: str = ""
    root_cause: RootCause | None = None
    narrative: list[Sentence] = []
    next_steps: list[str] = []
    suspects: list[Suspect] = []
    hypotheses: list[Hypothesis] = []
    evidence: list[Evidence] = []
    receipts: list[Receipt] = []
    confidence: Confidence | None = None
    reproduction: Reproduction | None = None
    bisection: Bisection | None = None
    fix: Patch | None = None
    rollback: Patch | None = None
    partly_verified: Patch | None = None
    already_fixed_at: str | None = None
    """The tip of the main branch, when the reproduction passes there."""
    offer: Offer | None = None
    gaps: list[Gap] = []
    dropped: list[Dropped] = []
    assumptions: list[str] = []
    window: Window = Window()
    coverage: list[Coverage] = []
    timeline: list[Change] = []
    chart: Series | None = None
    service_map: ServiceMap | None = None
    related: list[RelatedIncident] = []
    reasoner: str = "analyst"
    usage: Usage = Usage()
