"""What the graph asks of a reasoner. A reasoner only returns choices; nodes carry them out and check them."""

from typing import Protocol

from inquest.agent.case import CaseFile
from inquest.domain.base import Model
from inquest.domain.evidence import Hypothesis, Lead, Quote, Receipt, ToolCall, Verdict
from inquest.domain.incident import Gap
from inquest.domain.lab import Reproduction
from inquest.domain.report import Sentence, Usage


class Triage(Model):
    service: str | None = None


class Judgement(Model):
    verdict: Verdict
    reason: str
    quotes: list[Quote] = []


class Narrative(Model):
    sentences: list[Sentence]
    next_steps: list[str] = []
    mechanism: str | None = None
    """How the cause produces the symptom, as a model infers it."""


class Reasoner(Protocol):
    @property
    def name(self) -> str: ...

    def triage(self, case: CaseFile) -> Triage: ...

    def plan(self, case: CaseFile) -> list[str]: ...

    def explore(self, case: CaseFile) -> list[ToolCall]:
        """The next calls, which run in parallel. None ends the tool loop."""

    def extract(self, case: CaseFile, receipts: list[Receipt]) -> list[Quote]:
        """Facts from the receipts of this round's tool loop."""

    def hypothesize(self, case: CaseFile) -> list[Lead]:
        """First causes, tests of `case.hints`, and answers to "why?" for `case.unexplained`. Repeats are ignored."""

    def judge(self, case: CaseFile, hypothesis: Hypothesis, receipts: list[Receipt]) -> Judgement:
        """Try to refute a hypothesis, given one receipt for each of its checks. Siblings are judged in parallel."""

    def write_reproduction(self, case: CaseFile) -> Reproduction | None:
        """A test for a failure that neither a script nor a replay reproduced."""

    def write_fix(self, case: CaseFile) -> str | None:
        """A unified diff against `case.revision`, without the new test, when no revert is a fix."""

    def narrate(self, case: CaseFile) -> Narrative: ...

    def usage(self) -> Usage: ...

    def gaps(self) -> list[Gap]:
        """The steps at which it failed, or was cut short."""
