"""A change in another repository, such as a GitOps one, that set the very name or address that now fails."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.analysis.words import identifiers
from inquest.domain.evidence import Hypothesis, Lead, Quote


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    receipt = case.receipt(case.survey.receipts.get("survey_other_repositories", ""))
    symptom = next((s for s in symptoms_of(case) if parent and s.pattern.id == parent.pattern), None)
    if receipt is None or parent is None or symptom is None:
        return
    names = identifiers(symptom.text) | set(filter(None, [parent.subjects.get("host", "").partition(":")[0]]))
    began = symptom.pattern.example.time
    for change in reversed([change for change in case.survey.timeline if change.receipt == receipt.id]):
        commit = change.summary.partition(": ")[0]
        lines = re.findall(rf"^{re.escape(commit)} \S+: [+-].*", receipt.output, re.MULTILINE)
        for name in sorted(names) if began is None or change.time <= began else []:
            holding = [line for line in lines if name in line.partition(": ")[2]]
            if len({line.partition(": ")[2][0] for line in holding}) == 1:
                yield Lead(
                    claim=f"The change {change.summary} touched {name}, which the error names.",
                    kind="service",
                    prediction="A change before the trouble brought in, or took away, a name in the error.",
                    strength=0.8,
                    mitigation=f"Revert {commit}.",
                    quotes=[Quote(receipt=receipt.id, text=holding[0], claim="The changed line.")],
                )
                return
