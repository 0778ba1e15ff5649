"""Why things slowed or ran out: a heavy job, outsized inputs, or more traffic from everyone."""

from collections.abc import Iterator
from datetime import timedelta

from inquest.agent.analyst.shifts import change_of, shift_behind, shifts_of
from inquest.agent.analyst.symptoms import symptom_behind
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote
from inquest.domain.logs import Precursor

_TOGETHER = timedelta(minutes=1)
_SOON = timedelta(minutes=10)


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    logs = case.survey.logs
    if parent is None or logs is None:
        return
    receipt = case.survey.receipts["summarise_logs"]
    for found in logs.precursors:
        if found.sender and parent.claim == _precursor(found, parent, receipt).claim:
            yield _sender(found, found.sender, receipt)
    symptom, shift = symptom_behind(case, parent), shift_behind(case, parent)
    is_strained = "resource" in parent.subjects or parent.kind == "service" or (shift and shift.kind == "slowdown")
    if parent.parent or not is_strained:
        return
    began = symptom.began if symptom else shift.first_seen if shift else case.window.since
    for found in logs.precursors:
        if began and found.example.time and -_TOGETHER <= began - found.example.time <= _SOON:
            yield _precursor(found, parent, receipt)
    for flood in shifts_of(case):
        if flood.kind == "flood" and flood.route is None and not flood.concentration and parent.kind != "service":
            yield Lead(
                claim=f"At the same time, traffic rose {change_of(flood)}, with no one client behind it.",
                kind="traffic",
                prediction="Requests rose on most routes when the trouble began.",
                strength=0.55,
                mitigation="Add capacity, or shed load.",
                quotes=[Quote(receipt=receipt, text=flood.quote, claim="Requests rose against their baseline.")],
            )


def _precursor(found: Precursor, parent: Hypothesis, receipt: str) -> Lead:
    if found.kind == "job":
        claim, mitigation = f"this job began: “{found.what}”", "Stop the job, and move it to a quiet hour."
    else:
        claim, mitigation = f"outsized inputs began: {found.what}", "Refuse inputs above a size limit."
    return Lead(
        claim=f"Just before, at {found.example.time:%H:%M:%S} UTC, {claim}.",
        kind="resource",
        prediction="It came just before the trouble, and not while all was well.",
        strength=0.72 if parent.kind == "resource" else 0.56,
        mitigation=mitigation,
        quotes=[Quote(receipt=receipt, text=found.quote, claim="The baseline holds nothing like it.")],
    )


def _sender(found: Precursor, sender: str, receipt: str) -> Lead:
    return Lead(
        claim=f"These come from {sender}.",
        kind="traffic",
        prediction="The outsized inputs share one sender.",
        subjects={"sender": sender},
        strength=0.72,
        mitigation=f"Stop or throttle {sender}.",
        quotes=[Quote(receipt=receipt, text=found.quote, claim="They share one sender.")],
    )
