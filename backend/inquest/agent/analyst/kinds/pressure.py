"""Why a resource ran out: what began to weigh on it, and who sent that."""

import re
from collections.abc import Iterator
from datetime import timedelta

from inquest.agent.analyst.kinds.resource import is_exhaustion
from inquest.agent.analyst.names import address_in
from inquest.agent.analyst.symptoms import Symptom, changes_of, forerunners_of, symptom_behind
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead

_SIZE = (
    r"oversize|too (?:large|big)|\b(?:large|huge)\b|exceeds|\d ?[MG]i?B\b"
    r"|(?:bytes|size|length)\W{1,3}\d{7,}|\b\d{7,} bytes"
)
_PRESSURES = {
    "memory": rf"{_SIZE}|leak|cache (?:size|grew|entries)|\brss\b|heap",
    "disk": rf"{_SIZE}|rotat|backup|dump|snapshot|debug (?:log|mode)|archiv|export",
    "files": r"leak|unclosed|not closed",
    "connections": r"leak|slow (?:query|statement)|long.running|idle in transaction|not returned|unclosed",
    "threads": r"slow|blocked|backlog|stuck",
    "ports": r"leak|TIME.WAIT|retr(?:y|ies)",
    "locks": r"holding the lock|long.running|migration|vacuum|reindex|batch",
}
_SENDERS = r"sender|producer|publisher|client|source|origin|from|tenant|merchant|customer|account|user|caller|app"
_TOGETHER = timedelta(minutes=1)


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    if parent is None:
        return
    effect = symptom_behind(case, parent)
    if effect and parent.kind == "resource" and "resource" in parent.subjects:
        yield from _weights(case, effect, parent.subjects["resource"])
    elif effect and "pressure" in parent.subjects and (sender := _sender_of(effect)):
        lead = effect.lead(
            "traffic",
            f"These come from {sender}.",
            0.7,
            f"Stop or throttle {sender}.",
            sender=sender,
            address=address_in(effect),
        )
        lead.service = None
        lead.checks[0].pattern = re.escape(sender)
        yield lead


def _weights(case: CaseFile, effect: Symptom, resource: str) -> Iterator[Lead]:
    """A cause comes before its effect, so only patterns that began no later are candidates."""
    began = effect.pattern.example.time
    earlier = forerunners_of(case, began) if began else []
    for symptom in changes_of(case) + earlier:
        example = symptom.pattern.example
        is_earlier = began is None or example.time is None or example.time <= began + _TOGETHER
        if (
            not is_exhaustion(symptom)
            and is_earlier
            and re.search(_PRESSURES[resource], example.raw or example.message, re.I)
        ):
            when = "Earlier" if symptom in earlier else "Just before"
            claim = f"{when}, this began: “{symptom.headline}”, {symptom.extent}."
            yield symptom.lead("resource", claim, 0.6 + 0.05 * bool(_sender_of(symptom)), pressure=resource)


def _sender_of(symptom: Symptom) -> str | None:
    in_words = re.search(
        rf"(?i)\b(?:{_SENDERS})(?:_id)?[ =:]+[\"']?([a-z0-9][\w.@-]*[-_.\d][\w.@-]*\w)", symptom.headline
    )
    is_usual = in_words and (
        in_words[1] in symptom.pattern.template or symptom.dominant_like(re.compile(re.escape(in_words[1])))
    )
    return symptom.dominant(_SENDERS) or (in_words[1] if in_words and is_usual else None) or address_in(symptom)
