"""Tells whether two failures, logged on different days, are the same one."""

import re
from collections.abc import Iterable

from inquest.analysis.words import stems
from inquest.domain.knowledge import Sign
from inquest.domain.logs import LogPattern

_SAME_WORDING = 0.75
# Ids, counts and addresses, but not an HTTP status, which says what went wrong.
_VARYING = re.compile(r"<\S*?>|\b(?![45]\d\d\b(?! ?(?:ms|[.,]\d)))\w*\d\w*")


def sign_of(pattern: LogPattern) -> Sign:
    stack = pattern.example.stack
    if stack is None:
        return Sign(text=pattern.template.partition("\n")[0][:300])
    text = f"{stack.error_type}: {stack.message}".partition("\n")[0][:300]
    return Sign(text=text, error_type=stack.error_type, place=stack.frames[-1].function if stack.frames else "")


def wording(sign: Sign) -> set[str]:
    return stems(_VARYING.sub(" ", sign.text))


def is_among(sign: Sign, others: Iterable[Sign]) -> bool:
    return any(
        (sign.source, sign.error_type, sign.place) == (other.source, other.error_type, other.place)
        and (sign.text == other.text or overlap(wording(sign), wording(other)) >= _SAME_WORDING)
        for other in others
    )


def overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second) if first and second else 0
