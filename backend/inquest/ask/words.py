"""Splits names and sentences alike, so that `STORE_003` meets "store 3" and `breached_orders` meets "breaches"."""

import re
import unicodedata

WORD = re.compile(r"[^\W\d_]{1,3}2[^\W\d_]{1,3}(?![^\W_])|[^\W\d_]+|\d+")
"""Letters or digits; an abbreviation such as B2B stays whole."""
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_ENDING = re.compile(r"(?<=\w{3})(?:lations?|ures?|ing|ed|es|(?<!s)s|e)$")
_ABBREVIATIONS = {
    "amt": "amount",
    "avg": "average",
    "cnt": "count",
    "pct": "percent",
    "percentage": "percent",
    "qty": "quantity",
    "rev": "revenue",
    "temp": "temperature",
    "txn": "transaction",
    "txns": "transaction",
    "utilisation": "utilization",
}


def fold(word: str) -> str:
    """Without case, accents or leading zeros."""
    if word.isdigit():
        return word.lstrip("0") or "0"
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def stem(word: str) -> str:
    whole = _ABBREVIATIONS.get(fold(word), fold(word))
    bare = _ENDING.sub("", re.sub(r"(?<=\w{3})ie[sd]$", "y", whole))
    return re.sub(r"(?:(\w)\1|ing)$", lambda end: end[1] or "", bare) if len(bare) > 5 else bare


def words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(_CAMEL.sub(" ", text))]


def stems(text: str) -> set[str]:
    return set(map(stem, words(text)))


def spoken(name: str) -> str:
    """A column's name as it reads in a sentence."""
    parts = _CAMEL.sub(" ", name).replace("_", " ").split()
    return " ".join(part.lower() if part.istitle() else part for part in parts)
