"""What is known while one question is answered: the report, and what new calls add to it."""

from concurrent.futures import ThreadPoolExecutor

from inquest.agent.case import CaseFile
from inquest.agent.grounding import locate
from inquest.domain.evidence import Evidence, Quote, Receipt, ToolCall
from inquest.domain.report import Report
from inquest.tools.registry import Registry


class Inquiry:
    def __init__(self, report: Report, question: str, registry: Registry) -> None:
        self.report = report
        self.question = question
        self.registry = registry
        self.case = CaseFile(
            incident=registry.workspace.incident.model_copy(update={"description": report.description}),
            started=0,
            window=report.window,
            revision=report.revision,
            tools=list(registry.tools),
            receipts=list(report.receipts),
            evidence=list(report.evidence),
            hypotheses=report.hypotheses,
            outcome=report.outcome,
            root_cause=report.root_cause,
        )

    @property
    def new_receipts(self) -> list[Receipt]:
        return self.case.receipts[len(self.report.receipts) :]

    def call(self, calls: list[ToolCall]) -> list[Receipt]:
        """Run, in parallel, those that were not yet made for this question."""
        made = [(receipt.tool, receipt.arguments) for receipt in self.new_receipts]
        fresh = [call for call in calls if call.tool in self.registry.tools and (call.tool, call.arguments) not in made]
        ids = [f"R{len(self.case.receipts) + number + 1}" for number in range(len(fresh))]
        with ThreadPoolExecutor() as threads:
            receipts = [answer.receipt for answer in threads.map(self.registry.call, fresh, ids)]
        self.case.receipts += receipts
        return receipts

    def cite(self, quotes: list[Quote]) -> list[str]:
        """The ids of those that stand in their receipts."""
        ids = []
        for quote in quotes:
            receipt = self.case.receipt(quote.receipt)
            if receipt and (text := locate(quote.text, receipt)):
                ids.append(self._evidence(quote.claim, text, receipt).id)
        return list(dict.fromkeys(ids))

    def _evidence(self, claim: str, text: str, receipt: Receipt) -> Evidence:
        if known := next((evidence for evidence in self.case.evidence if evidence.quote == text), None):
            return known
        name = f"E{len(self.case.evidence) + 1}"
        evidence = Evidence(id=name, claim=claim, quote=text, receipt=receipt.id, how_to_see=receipt.how_to_see)
        self.case.evidence.append(evidence)
        return evidence
