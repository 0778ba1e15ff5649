"""Blanks out the words of many messages that hold a digit, all at once.

Most messages then equal one seen before, so finding their template is one dictionary look-up.
"""

import re
import string
from functools import cache

import numpy as np

from inquest.sources.times import MONTH

VARIABLE = b"\xfe"
"""A byte that UTF-8 never uses."""
_MAX_MESSAGE = 1000
_BLANK = 0xFF
_END, _GAP, _LETTER, _DIGIT = range(4)
_DATE = (
    rb"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:\xfe )?%b +\xfe(?:,? \xfe)*(?: [A-Z]{3,4}\b(?: \xfe)?)?"
    % MONTH.encode()
)
_QUANTITY = rb"[<>~]?\xfe (?:[KMGT]i?B|[mun]?s|secs?|seconds?|mins?|minutes?)\b"
_ADDRESS = rb"(?<![\w./@:-])(?:[a-z]+:/)?(?:/[\w.@~-]++){2,}+/?|(?<![\w.@-])[\w.-]++@[\w.-]++"
_HOST_OR_FILE = (
    rb"(?<![\w./-])(?:[\w-]++\.)+(?:(?:com|net|org|edu|gov|io|internal|local)(?:\.[a-z]{2})?"
    rb"|exe|dll|jar|log|txt|csv|json|xml|ya?ml|pdf|png|jpe?g|zip|tmp)\b(?![.(]\w)"
)
_USER = rb"(?<=for user )[a-z_][\w.-]*+"
_NAMELESS = re.compile(b"|".join((_DATE, _QUANTITY, _ADDRESS, _HOST_OR_FILE, _USER)))
_ASIDE = re.compile(rb" \(\xfe?\)")


def generalised(shape: bytes) -> bytes:
    """Also blanks what varies without digits: dates in words, units, paths, and names of hosts, files and users."""
    return _ASIDE.sub(b"", _NAMELESS.sub(VARIABLE, shape))


def shapes_of(messages: list[str]) -> list[bytes]:
    """The first line of each message, with `VARIABLE` in place of each word that holds a digit."""
    first_lines = [message[:_MAX_MESSAGE].partition("\n")[0].replace("\0", "") for message in messages]
    return Blanked(first_lines, joiners="_-.:/+%@*").forms


class Blanked:
    """Texts without their variables, which are the words that hold a digit, and where those stood."""

    def __init__(self, texts: list[str], joiners: str) -> None:
        self.data = "\0".join(["", *texts, ""]).encode(errors="replace")
        classes = np.frombuffer(self.data.translate(_classes(joiners)), np.uint8)
        in_word = classes > _GAP
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
        is_variable = np.maximum.reduceat(classes, starts) == _DIGIT
        self.starts, self.ends = starts[is_variable], ends[is_variable]
        self.text_starts = np.flatnonzero(classes == _END) + 1
        self.first_variable = np.searchsorted(self.starts, self.text_starts)
        """The position in `starts` of each text's first variable."""
        bounds = np.concatenate(([0], np.column_stack((self.starts, self.ends)).ravel(), [len(self.data)]))
        fill = np.zeros(len(bounds) - 1, np.uint8)
        fill[1::2] = _BLANK
        blanked = np.frombuffer(self.data, np.uint8) | np.repeat(fill, np.diff(bounds))
        blanked[self.starts] = VARIABLE[0]
        self.forms = blanked.tobytes().translate(None, bytes([_BLANK])).split(b"\0")[1:-1]


@cache
def _classes(joiners: str) -> bytes:
    kinds = dict.fromkeys(string.ascii_letters + joiners, _LETTER) | dict.fromkeys(string.digits, _DIGIT) | {"\0": _END}
    return bytes(kinds.get(chr(code), _GAP) for code in range(256))
