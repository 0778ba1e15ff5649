"""Holds quotes and sentences to the receipts."""

import re
from collections.abc import Iterable

from inquest.domain.evidence import Receipt

MIN_QUOTE_CHARACTERS = 6
MAX_QUOTE_CHARACTERS = 600

_CITATION = re.compile(r"\b[EHR]\d+\b")
_SHA = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}")
_CLOCK = re.compile(r"(?<![\d.])\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?!\d)")
_SPECIFIC = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|(?P<time>(?<!\d)\d{1,2}:\d\d(?::\d\d)?(?!\d))(?:\.\d+)?"
    r"|(?P<name>\b[A-Za-z][\w-]+(?:[./][A-Za-z_][\w-]*\w)+|\b[A-Za-z0-9]*_\w+|\b[A-Z]?[a-z]+[A-Z]\w+"
    r"|\b[0-9a-f]{7,40}\b|\b[A-Za-z][\w-]*\d\w*"
    r"|(?i:\b(?:twen|thir|for|fif|six|seven|eigh|nine)ty\b|\b(?:dozen|hundred|thousand|million)))"
    r"|(?P<number>\d+(?:[.,]\d+)*%?)"
)


def locate(quote: str, receipt: Receipt) -> str | None:
    """The receipt's own text for this quote. Only white space may differ."""
    if receipt.status != "ok" or len(quote.strip()) < MIN_QUOTE_CHARACTERS:
        return None
    found = re.search(r"\s+".join(map(re.escape, quote.split())), receipt.output)
    return found[0][:MAX_QUOTE_CHARACTERS] if found else None


def unfounded(text: str, sources: Iterable[str]) -> list[str]:
    """The commits, times, names and numbers in the text that stand in none of the sources."""
    known = "\n".join(sources).lower()
    return [match[0] for match in _SPECIFIC.finditer(_CITATION.sub("", text)) if not _stands_in(match, known)]


def _stands_in(match: re.Match[str], known: str) -> bool:
    token = match[match.lastgroup or 0].lower().removesuffix("()")
    if match.lastgroup == "number" and not _SHA.fullmatch(token):
        # As a number of its own: 99 does not stand in 1999, nor in a hash, and 47 not in 10:47.
        spellings = "|".join(re.escape(spelling) for spelling in {token, token.replace(",", "")})
        return re.search(rf"(?<![\d.a-f])(?:{spellings})(?!\d|[a-f]\d)", _CLOCK.sub("", known)) is not None
    if match.lastgroup == "code":
        return all(word in known for word in re.findall(r"\w+", token))
    return token in known
