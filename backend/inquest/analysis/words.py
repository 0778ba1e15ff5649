"""Compares prose, log messages and code by their words."""

import re

_COMMON = frozenset(
    """
    a about after again ago all also an and any are as at be been before being but by can cannot could def did do
    does false for from get gets getting got had has have how if import in into is it its just keep last like lot
    lots many may more most much my no none not now of off on once one only or our out over per please return said
    say says see seem seems self since so some something still than that the their them then there these they this
    those to today too true up us utc very was we week were what when where which while who why will with yesterday
    you
    """.split()
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]+|\b[45]\d\d(?=s?\b)")
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z]\w*_\w+|[a-z]+[A-Z]\w+|[a-z][\w-]*(?:\.[a-z][\w-]*){2,})\b")


def stems(text: str) -> set[str]:
    """The meaningful words, with identifiers split and endings cut off."""
    words = {word.lower() for word in _WORD.findall(text)} - _COMMON
    return {re.sub(r"(?<=\w{3})(?:ures?|ing|ed|es|e|s)$", "", word) for word in words if len(word) > 2}


def identifiers(text: str) -> set[str]:
    """Names that could only have come from code or configuration: snake_case, camelCase and host names."""
    return set(_IDENTIFIER.findall(text))
