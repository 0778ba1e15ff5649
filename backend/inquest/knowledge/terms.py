"""The words that full-text search compares. Each database stems them in its own way."""

import re
from collections.abc import Iterator

from inquest.analysis.words import stems

_MAX_QUERY_TERMS = 32
_MAX_TERM_CHARACTERS = 80
_NAME = re.compile(r"\w+")
_JOINT = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SHORT_AND_COMMON = frozenset("a i s t am an as at be by do if in is it me my no of on or so to up us we".split())


def terms_of(text: str) -> Iterator[str]:
    """`DB_POOL_SIZE` gives db, pool, size and dbpoolsize, so that it is found whole and by its parts."""
    for name in _NAME.findall(text):
        parts = [name] if name.islower() and "_" not in name else [part.lower() for part in _JOINT.split(name) if part]
        for term in [*parts, "".join(parts)] if len(parts) > 1 else parts:
            yield term[:_MAX_TERM_CHARACTERS]


def query_terms(query: str) -> list[str]:
    terms = list(dict.fromkeys(terms_of(query)))
    return ([term for term in terms if _is_telling(term)] or terms)[:_MAX_QUERY_TERMS]


def _is_telling(term: str) -> bool:
    is_english = term.isascii() and term.isalpha() and len(term) > 2
    return bool(stems(term)) if is_english else term not in _SHORT_AND_COMMON
