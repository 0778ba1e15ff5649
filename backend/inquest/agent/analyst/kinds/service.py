"""Metrics and traces point at one service."""

from collections.abc import Iterator

from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    telemetry = case.survey.telemetry
    if parent is not None or telemetry is None or telemetry.symptom_is_real is False:
        return
    receipt = case.survey.receipts["rank_services"]
    for ranked in telemetry.ranking[:1]:
        quotes = [
            Quote(receipt=receipt, text=text, claim=f"{ranked.service} departs from its baseline.")
            for text in ranked.quotes
        ]
        if telemetry.symptom_quote:
            quotes.insert(0, Quote(receipt=receipt, text=telemetry.symptom_quote, claim="The symptom, as measured."))
        is_named = ranked.finding.startswith(ranked.service)
        yield Lead(
            claim=f"The fault starts in {ranked.finding.rstrip('.')}."
            if is_named
            else f"{ranked.finding.rstrip('.')}.",
            kind="service",
            prediction="It departs from its baseline at the onset, and nothing that it calls explains that.",
            service=ranked.service,
            subjects={"service": ranked.service, **({"host": ranked.host} if ranked.host else {})},
            strength=_strength(ranked.score, telemetry.symptom_is_real),
            mitigation=f"Look at {ranked.host or ranked.service} first; restart or roll it back if it changed.",
            quotes=quotes,
        )


def _strength(score: float, symptom_is_real: bool | None) -> float:
    """Some service always ranks first. A faint finding only makes it a suspect, above all with no measured symptom."""
    if symptom_is_real:
        return 0.83 if score >= 0.25 else 0.4
    return 0.55 if score >= 0.5 else 0.3
