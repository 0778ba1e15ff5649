"""Runbooks and postmortems. They say what a symptom can mean, so they back a lead and never make one."""

from collections.abc import Iterator

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote
from inquest.domain.knowledge import DocumentMatch, DocumentSurvey

_TOOL = "survey_docs"


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    """A passage that fits only the description is shown to the engineer, unproven, when no other was found."""
    matches = _matches(case) if parent is None else []
    for match in matches[:1] if all(match.pattern is None for match in matches) else []:
        yield Lead(claim=f"It is what “{match.title}” describes.", strength=0.1, quotes=[_quote(case, match)])


def amend(case: CaseFile, lead: Lead) -> Lead:
    matches = [match for match in _matches(case) if match.pattern and match.pattern == lead.pattern]
    if not matches or all(symptom.pattern.id != lead.pattern for symptom in symptoms_of(case)):
        return lead
    quotes = [*lead.quotes, *(_quote(case, match) for match in matches)]
    mitigation = f"{lead.mitigation} See “{matches[0].title}” ({matches[0].citation}).".strip()
    return lead.model_copy(update={"quotes": quotes, "mitigation": mitigation})


def _matches(case: CaseFile) -> list[DocumentMatch]:
    survey = case.survey.findings_of(_TOOL, DocumentSurvey)
    return survey.matches if survey else []


def _quote(case: CaseFile, match: DocumentMatch) -> Quote:
    return Quote(
        receipt=case.survey.receipts[_TOOL], text=match.quote, claim=f"“{match.title}” speaks of this symptom."
    )
