"""Unusual traffic or input: password guessing, a flood, or a change that shows in requests alone."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.names import address_in
from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote
from inquest.domain.logs import TrafficShift

_REFUSED_SIGN_IN = re.compile(
    r"(?i)failed password|invalid (?:user|password|credentials|api.?key)"
    r"|(?:auth\w*|log.?in|sign.?in)[ _.]+(?:attempt )?(?:fail|denied|reject)"
    r"|failed (?:log.?in|sign.?in|auth)|(?:wrong|bad|incorrect) (?:password|credentials)"
)
_ATTEMPTS_THAT_ARE_GUESSING = 10


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    if parent is not None:
        return
    for symptom in symptoms_of(case):
        address = address_in(symptom)
        if address and symptom.count >= _ATTEMPTS_THAT_ARE_GUESSING and _REFUSED_SIGN_IN.search(symptom.text):
            claim = f"The address {address} is guessing passwords: “{symptom.headline}”, {symptom.extent}."
            mitigation = f"Block {address}, and check whether any of its attempts succeeded."
            yield symptom.lead("traffic", claim, 0.75, mitigation, address=address).model_copy(
                update={"severity": "high"}
            )
    # When every route fails at once, the most telling one stands for all.
    shifts = case.survey.logs.traffic if case.survey.logs else []
    for shift in {shift.kind: shift for shift in reversed(shifts)}.values():
        yield _from_shift(shift, case.survey.receipts["summarise_logs"])


def _from_shift(shift: TrafficShift, receipt: str) -> Lead:
    route = shift.route or "the service"
    change = f"from {round(shift.before, 1):,g} to {round(shift.after, 1):,g} {shift.unit}".strip().replace(" %", "%")
    lead = Lead(
        claim={
            "errors": f"Failed requests to {route} rose {change}.",
            "slowdown": f"Requests to {route} slowed {change}.",
            "flood": f"Requests to {route} rose {change}.",
            "drop": f"Requests to {route} fell {change}.",
        }[shift.kind],
        prediction="The requests in the logs differ from their baseline.",
        service=shift.service,
        strength=0.3,
        quotes=[Quote(receipt=receipt, text=shift.quote, claim="Requests changed against their baseline.")],
    )
    if shift.kind == "flood" and shift.client:
        is_guessing = shift.status in (401, 403) and re.search(r"(?i)login|sign.?in|auth|token|session", route)
        does = "is guessing passwords at" if is_guessing else "is flooding"
        lead.claim = f"The address {shift.client} {does} {route}: its requests rose {change}."
        lead.kind, lead.strength, lead.severity = "traffic", 0.74, "high"
        lead.subjects, lead.mitigation = {"address": shift.client}, f"Block or rate-limit {shift.client}."
    return lead
