"""Unusual traffic or input: password guessing, a flood, or a change that shows in requests alone."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.names import address_in
from inquest.agent.analyst.shifts import change_of, claim_of, shifts_of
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
    for shift in shifts_of(case):
        # A busy hour is no fault. It is an answer to "why?" if something gave way under it.
        if shift.route or shift.client or shift.concentration:
            yield _from_shift(case, shift)
    yield from _slow_upstream(case)


def _slow_upstream(case: CaseFile) -> Iterator[Lead]:
    """Where served requests are logged by path, a route that begins with a host is a call that the service makes."""
    slow = [shift for shift in case.survey.logs.traffic if shift.kind == "slowdown"] if case.survey.logs else []
    calls = {call[1]: shift for shift in slow if (call := re.match(r"([\w.:-]+)/", shift.route or ""))}
    if len(calls) == 1 and any((shift.route or "").startswith("/") for shift in slow):
        [(host, shift)] = calls.items()
        yield Lead(
            claim=f"The upstream {host} has become slow: calls to it went {change_of(shift)}.",
            kind="dependency",
            prediction="Calls to it slowed together with the requests that are served, and calls to others did not.",
            service=shift.service,
            subjects={"host": host},
            strength=0.56,
            mitigation="Ask its owner, and fail over or shed load until it recovers.",
            quotes=[Quote(receipt=case.survey.receipts["summarise_logs"], text=shift.quote, claim="Its calls slowed.")],
        )


def _from_shift(case: CaseFile, shift: TrafficShift) -> Lead:
    receipt = case.survey.receipts["summarise_logs"]
    route = shift.route or "the service"
    lead = Lead(
        claim=claim_of(case, shift),
        prediction="The requests in the logs differ from their baseline.",
        service=shift.service,
        severity="high" if shift.kind == "errors" and shift.after >= 10 else None,
        strength=0.3,
        quotes=[Quote(receipt=receipt, text=shift.quote, claim="Requests changed against their baseline.")],
    )
    if shift.kind == "flood" and shift.client:
        is_guessing = shift.status in (401, 403) and re.search(r"(?i)login|sign.?in|auth|token|session", route)
        does = "is guessing passwords at" if is_guessing else "is flooding"
        lead.claim = f"The address {shift.client} {does} {route}: its requests rose {change_of(shift)}."
        lead.kind, lead.strength, lead.severity = "traffic", 0.74, "high"
        lead.subjects, lead.mitigation = {"address": shift.client}, f"Block or rate-limit {shift.client}."
    return lead
