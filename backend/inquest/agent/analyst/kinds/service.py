"""Metrics and traces point at one service."""

from collections.abc import Iterator

from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote

_CONCRETE = 0.6


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    telemetry = case.survey.telemetry
    if parent is not None or telemetry is None or telemetry.symptom_is_real is False:
        return
    receipt = case.survey.receipts["rank_services"]
    for ranked in telemetry.ranking[:1]:
        place = ranked.host or ranked.service or "the system"
        quotes = [
            Quote(receipt=receipt, text=text, claim=f"The measurements of {place} depart from their baseline.")
            for text in ranked.quotes
        ]
        if telemetry.symptom_quote:
            quotes.insert(0, Quote(receipt=receipt, text=telemetry.symptom_quote, claim="The symptom, as measured."))
        is_named = ranked.service and ranked.finding.startswith(ranked.service)
        yield Lead(
            claim=f"The fault starts in {ranked.finding.rstrip('.')}."
            if is_named
            else f"{ranked.finding.rstrip('.')}.",
            kind="service",
            prediction="It departs from its baseline at the onset, and nothing that it calls explains that.",
            service=ranked.service or None,
            subjects={role: name for role, name in (("service", ranked.service), ("host", ranked.host)) if name},
            strength=_strength(ranked.score, telemetry.symptom_is_real),
            mitigation=f"Look at {place} first; restart or roll it back if it changed.",
            quotes=quotes,
        )


def amend(case: CaseFile, lead: Lead) -> Lead:
    """Measurements say where the fault is. If the logs of that place say what it is, the two are one finding."""
    measured = next(leads(case, None), None)
    is_concrete = lead.pattern and not lead.parent and lead.strength >= _CONCRETE
    if not (measured and is_concrete and lead.strength < measured.strength):
        return lead
    place = (measured.service or "").lower()
    if place not in f"{lead.service or place} {' '.join(lead.subjects.values())}".lower():
        return lead
    joined = {"strength": measured.strength + lead.strength / 1000, "quotes": [*lead.quotes, *measured.quotes]}
    return lead.model_copy(update={**joined, "service": measured.service or lead.service})


def _strength(score: float, symptom_is_real: bool | None) -> float:
    """Some service always ranks first. A faint finding only makes it a suspect, above all with no measured symptom."""
    if symptom_is_real:
        return 0.83 if score >= 0.25 else 0.4
    return 0.55 if score >= 0.5 else 0.3
