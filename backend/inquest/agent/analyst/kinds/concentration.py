"""The trouble is confined to one host, one upstream or one sender."""

from collections.abc import Iterator

from inquest.agent.analyst.shifts import shift_behind
from inquest.agent.analyst.symptoms import symptom_behind
from inquest.agent.case import CaseFile
from inquest.domain.evidence import CauseKind, Hypothesis, Lead, Quote
from inquest.domain.logs import Role

_READINGS: dict[Role, tuple[CauseKind, str, str]] = {
    "host": ("service", "It is confined to {field} {value}.", "Take {value} out of rotation, and look at it."),
    "upstream": ("dependency", "It is confined to the upstream {value}.", "Ask the owner of {value}, or fail over."),
    "sender": ("traffic", "These come from {field} {value}.", "Stop or throttle {value}."),
}


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    if parent is None or parent.parent or parent.kind == "traffic":
        return
    symptom, shift = symptom_behind(case, parent), shift_behind(case, parent)
    seen = symptom.pattern if symptom else shift
    if seen is None or (found := seen.concentration) is None or found.value in parent.claim:
        return
    # One customer's input, or a canary, may be all that reaches a bug. That is for the history and the lab to say.
    is_error = symptom is not None or (shift is not None and shift.kind == "errors")
    if (
        case.revision
        and parent.kind == "other"
        and is_error
        and (found.role == "sender" or (symptom and symptom.stack))
    ):
        return
    kind, claim, mitigation = _READINGS[found.role]
    shown = f"{found.share:.0%} of these have that {found.field}, against {found.usual_share:.0%} usually."
    is_explained = parent.kind != "other"
    yield Lead(
        claim=claim.format(field=found.field, value=found.value),
        kind=parent.kind if is_explained else kind,
        prediction=f"The records of the trouble share one {found.field}, and the others do not.",
        subjects={} if is_explained else {"sender" if found.role == "sender" else "host": found.value},
        strength=parent.strength if is_explained else 0.58,
        mitigation="" if is_explained else mitigation.format(value=found.value),
        quotes=[Quote(receipt=case.survey.receipts["summarise_logs"], text=seen.quote, claim=shown)],
    )
