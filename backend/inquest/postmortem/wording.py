"""Times, lengths and counts as the document writes them. All are in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from inquest.domain.text import clipped

_QUOTATION = re.compile(r"“[^”]*”")
_SHORTEST_OPENING = 20


def at(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def clock(seconds: float, beside: float | None = None) -> str:
    """With its day, unless that is the day of `beside`."""
    moment = at(seconds)
    if beside and at(beside).date() == moment.date():
        return f"{moment:%H:%M} UTC"
    year = "" if beside and at(beside).year == moment.year else f" {moment.year}"
    return f"{moment:%H:%M} UTC on {moment.day} {moment:%B}{year}"


def between(earlier: float, later: float) -> str:
    return in_all([(earlier, later)])


def in_all(periods: Iterable[tuple[float, float]]) -> str:
    """Counted between the minutes that are shown, so that a reader's own subtraction agrees."""
    hours, minutes = divmod(sum(abs(int(end // 60) - int(start // 60)) for start, end in periods), 60)
    parts = [counted(count, unit) for count, unit in ((hours, "hour"), (minutes, "minute")) if count]
    return " ".join(parts) or "under a minute"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, length: int = 160) -> str:
    line = " ".join(text.split())
    return clipped(line, length)


def first_sentence(text: str) -> str:
    return _opening(text, r"\. (?=[A-Z])")


def main_clause(text: str) -> str:
    """Of its first sentence, without the details that follow a colon."""
    return _opening(first_sentence(text), ": ")


def _opening(text: str, boundary: str) -> str:
    unquoted = _QUOTATION.sub(lambda quotation: "x" * len(quotation[0]), text)
    found = re.compile(boundary).search(unquoted, _SHORTEST_OPENING)
    return f"{text[: found.start()]}." if found else text


def quoted(text: str) -> str:
    return f"“{shortened(text, 240).removesuffix('.')}”"
