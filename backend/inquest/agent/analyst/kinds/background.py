"""Errors that catch the eye but were there all along. They are proposed so that the report can rule them out."""

from collections.abc import Iterator

from inquest.agent.analyst.symptoms import background_of, headline_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote

_LOUDEST = 2


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    if parent is not None:
        return
    loud = [pattern for pattern in background_of(case) if pattern.level in ("warning", "error", "critical")]
    for pattern in sorted(loud, key=lambda p: (p.level == "warning", -p.after))[:_LOUDEST]:
        claim = "It was there before the trouble and did not surge, so it explains nothing."
        yield Lead(
            claim=f"“{headline_of(pattern)}” is the cause.",
            prediction="It began or surged with the trouble.",
            pattern=pattern.id,
            strength=0.1,
            quotes=[
                Quote(receipt=case.survey.receipts["summarise_logs"], text=pattern.quote, claim=claim, contradicts=True)
            ],
        )
