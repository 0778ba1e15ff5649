"""What HolmesGPT claims, as far as its tools' raw output bears it out."""

from collections.abc import Iterator

from inquest.agent.case import CaseFile
from inquest.agent.model.scrutiny import Scrutiny
from inquest.domain.evidence import Hypothesis, Lead, Quote
from inquest.domain.platform import SecondOpinion

_TOOL = "survey_with_holmes"
_STRENGTH = 0.45
"""Below what makes a root cause: a true quote does not show that the thing is new, or came first."""


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    opinion = case.survey.findings_of(_TOOL, SecondOpinion)
    if opinion is None or parent is not None:
        return
    # As a model's words, its names and numbers are checked against the receipts too.
    for finding in (finding for finding in opinion.findings if Scrutiny(case).accepts(finding.claim)):
        quote = Quote(receipt=case.survey.receipts[_TOOL], text=finding.quote, claim=finding.claim)
        yield Lead(claim=f"A second opinion: {finding.claim}", origin="model", strength=_STRENGTH, quotes=[quote])
