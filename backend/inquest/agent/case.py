"""Everything that a run knows so far. It is stored after each step."""

from typing import Any, TypeVar

from pydantic import Field

from inquest.domain.actions import ActionResult, Decision, Offer
from inquest.domain.base import Model
from inquest.domain.changes import Change, Suspect
from inquest.domain.evidence import Dropped, Evidence, Hypothesis, Receipt, ToolCall
from inquest.domain.incident import Coverage, Gap, Incident, Window
from inquest.domain.lab import Bisection, Patch, PatchAttempt, Reproduction, TestRun
from inquest.domain.logs import LogSurvey
from inquest.domain.report import Confidence, Outcome, RelatedIncident, RootCause
from inquest.domain.telemetry import TelemetrySurvey

Findings = TypeVar("Findings", bound=Model)


class Survey(Model):
    receipts: dict[str, str] = {}
    """The receipt of each surveying tool, by the tool's name."""
    logs: LogSurvey | None = None
    telemetry: TelemetrySurvey | None = None
    others: dict[str, Any] = {}
    suspects: list[Suspect] = []
    healthy_revision: str | None = None
    coverage: list[Coverage] = []
    timeline: list[Change] = []
    related: list[RelatedIncident] = []
    has_blind_spot: bool = False
    """A source of observations failed or came back empty, or a replay left a doubt."""

    def findings_of(self, tool: str, shape: type[Findings]) -> Findings | None:
        return shape.model_validate(self.others[tool]) if self.others.get(tool) else None


class Turn(Model):
    """One step of the tool loop: the calls, and the receipt that answered each."""

    round: int
    calls: list[ToolCall]
    receipts: list[str]


class Experiments(Model):
    reproduction: Reproduction | None = None
    red: TestRun | None = None
    failed_reproductions: list[tuple[Reproduction, TestRun]] = []
    """Tests that the reasoner wrote and that did not fail for the logged reason."""
    bisection: Bisection | None = None
    revert: PatchAttempt | None = None
    forward_fixes: list[tuple[str, PatchAttempt]] = []
    """Each diff that the reasoner wrote, and what the lab made of it."""
    already_fixed_at: str | None = None
    was_replayed: bool = False
    tried: list[str] = []
    advice: list[str] = []
    is_finished: bool = False
    """No further patch will be tried."""
    evidence: list[str] = []
    script_unanswered: bool = False
    """The engineer's script neither passed nor failed."""
    reproduced_pattern: str | None = None

    @property
    def culprit(self) -> str | None:
        return self.bisection.culprit if self.bisection else None

    @property
    def patch(self) -> Patch | None:
        """The best patch so far: a fix, or else one that is partly verified, or else a rollback."""
        attempts = [self.revert, *(attempt for _, attempt in self.forward_fixes)]
        patches = [attempt.patch for attempt in attempts if attempt and attempt.patch]
        return min(patches, key=lambda patch: ["fix", "partly_verified", "rollback"].index(patch.kind), default=None)


class CaseFile(Model):
    incident: Incident
    started: float
    """When this version of the report was begun, as a Unix time. Time for which the run was down is added."""
    saved: float | None = None
    step: int = 0
    version: int = 1
    round: int = 0
    rounds_before_hint: int = 0
    window: Window = Window()
    revision: str | None = None
    service: str | None = None
    """The service that the incident is said to be about."""
    tools: list[str] = []
    survey: Survey = Survey()
    hints: list[str] = []
    plan: list[str] = []
    turns: list[Turn] = []
    receipt_count: int = 0
    receipts: list[Receipt] = Field(default=[], exclude=True)
    evidence: list[Evidence] = []
    hypotheses: list[Hypothesis] = []
    asked_why: list[str] = []
    """Supported hypotheses for which deeper causes were already sought."""
    lab: Experiments = Experiments()
    outcome: Outcome = "inconclusive"
    root_cause: RootCause | None = None
    confidence: Confidence | None = None
    offer: Offer | None = None
    decision: Decision | None = None
    action: ActionResult | None = None
    gaps: list[Gap] = []
    dropped: list[Dropped] = []
    assumptions: list[str] = []

    def receipt(self, receipt_id: str) -> Receipt | None:
        return next((receipt for receipt in self.receipts if receipt.id == receipt_id), None)

    def cited(self, ids: list[str]) -> list[Evidence]:
        known = {evidence.id: evidence for evidence in self.evidence}
        return [known[name] for name in dict.fromkeys(ids) if name in known]

    def source_of(self, evidence: Evidence) -> str:
        receipt = self.receipt(evidence.receipt)
        return receipt.source if receipt else ""

    def lineage(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """From the first cause down to this one."""
        parent = next((other for other in self.hypotheses if other.id == hypothesis.parent), None)
        return [*(self.lineage(parent) if parent else []), hypothesis]

    @property
    def unexplained(self) -> list[Hypothesis]:
        """Supported hypotheses that were not yet asked "why?"."""
        return [h for h in self.hypotheses if h.verdict == "supported" and h.id not in self.asked_why]

    @property
    def awaits_lab(self) -> bool:
        """The model suspects a commit. More reading cannot settle that, and the lab can."""
        suspects = (h for h in self.hypotheses if h.origin == "model" and h.commit and h.verdict == "unknown")
        return self.incident.use_lab and any(suspects)
