"""What the survey found wrong, in a form that can be compared with another day's."""

from dataclasses import dataclass

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.knowledge import Sign
from inquest.knowledge.signs import sign_of

_CONVINCING_SCORE = 0.25


@dataclass(frozen=True)
class Observation:
    sign: Sign
    receipt: str
    quote: str
    service: str | None
    details: str = ""
    """Holds the hosts, paths and other names that a sign leaves out."""


def observations(case: CaseFile) -> list[Observation]:
    survey = case.survey
    found = [
        Observation(sign_of(p), s.receipt, p.quote, p.service, f"{s.text} {p.example.raw} {p.values}")
        for s in symptoms_of(case)
        for p in [s.pattern]
    ]
    # Beside errors, a change in status or latency is their echo. A flood is news of its own.
    shifts = [shift for shift in survey.logs.traffic if shift.kind == "flood" or not found] if survey.logs else []
    for shift in shifts:
        sign = Sign(source="traffic", text=f"{shift.kind} {shift.route or ''}".strip())
        found.append(Observation(sign, survey.receipts["summarise_logs"], shift.quote, shift.service, shift.quote))
    telemetry = survey.telemetry
    for ranked in telemetry.ranking[:1] if telemetry and telemetry.symptom_is_real is not False else []:
        if ranked.score >= _CONVINCING_SCORE and ranked.quotes:
            sign = Sign(source="telemetry", text=ranked.finding, place=ranked.service)
            found.append(Observation(sign, survey.receipts["rank_services"], ranked.quotes[0], ranked.service))
    return found
