"""The analyst: general knowledge of how services fail, with no key and no network."""

from inquest.agent.analyst.narrative import narrate
from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.agent.checks import judge_by_checks
from inquest.agent.health import coverage_search
from inquest.agent.reasoner import Judgement, Narrative, Triage
from inquest.domain.discovery import modules_of
from inquest.domain.evidence import Hypothesis, Lead, Quote, Receipt, ToolCall
from inquest.domain.incident import Gap
from inquest.domain.lab import Reproduction
from inquest.domain.report import Usage


class Analyst:
    name = "analyst"

    def triage(self, case: CaseFile) -> Triage:
        return Triage(service=case.incident.labels.get("service"))

    def plan(self, case: CaseFile) -> list[str]:
        if case.round > 1:
            hints = [f"Test the hint: {hint}" for hint in case.hints if case.round == case.rounds_before_hint + 1]
            return hints + [f"Ask why: {hypothesis.claim}" for hypothesis in case.unexplained]
        steps = [f"Explain “{symptom.headline}”" for symptom in symptoms_of(case)[:2]]
        if case.survey.telemetry:
            steps.append("Tell the service at fault from those that echo it")
        if case.revision:
            steps.append("Reproduce the failure, and bisect to the commit that began it")
        return steps or ["Check that the data cover the reported service and time"]

    def explore(self, case: CaseFile) -> list[ToolCall]:
        search = coverage_search(case)
        return [search] if search and not case.turns and not symptoms_of(case) else []

    def extract(self, case: CaseFile, receipts: list[Receipt]) -> list[Quote]:
        return []

    def hypothesize(self, case: CaseFile) -> list[Lead]:
        kinds = modules_of("inquest.agent.analyst.kinds")
        leads = [
            lead.model_copy(update={"parent": parent.id if parent else None})
            for parent in (None, *case.unexplained)
            for kind in kinds
            for lead in kind.leads(case, parent)
        ]
        # A kind that knows of a symptom, as runbooks do, adds to the leads of others.
        for amend in (kind.amend for kind in kinds if hasattr(kind, "amend")):
            leads = [amend(case, lead) for lead in leads]
        # One finding is one hypothesis, however many kinds or patterns arrive at it.
        strongest: dict[object, Lead] = {}
        for lead in sorted(leads, key=lambda lead: -lead.strength):
            subject = (lead.kind, *sorted(lead.subjects.items())) if lead.subjects else lead.claim
            if (
                all(other.pattern != lead.pattern or other.parent != lead.parent for other in strongest.values())
                or not lead.pattern
            ):
                strongest.setdefault((lead.parent, subject), lead)
        return list(strongest.values())

    def judge(self, case: CaseFile, hypothesis: Hypothesis, receipts: list[Receipt]) -> Judgement:
        return judge_by_checks(hypothesis, receipts)

    def write_reproduction(self, case: CaseFile) -> Reproduction | None:
        return None

    def write_fix(self, case: CaseFile) -> str | None:
        return None

    def narrate(self, case: CaseFile) -> Narrative:
        return narrate(case)

    def usage(self) -> Usage:
        return Usage()

    def gaps(self) -> list[Gap]:
        return []
