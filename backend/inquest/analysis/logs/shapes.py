"""Blanks out the words of many messages that hold a digit, all at once.

Most messages then equal one seen before, so finding their template is one dictionary look-up.
"""

import re
import string
from functools import cache

import numpy as np
from numpy.typing import NDArray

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
        in_variable = _runs_holding(classes > _GAP, classes == _DIGIT)
        edges = np.flatnonzero(in_variable[1:] != in_variable[:-1]) + 1
        self.starts, self.ends = edges[::2], edges[1::2]
        self.text_starts = np.flatnonzero(classes == _END) + 1
        self.first_variable = np.searchsorted(self.starts, self.text_starts)
        """The position in `starts` of each text's first variable."""
        blanked = np.frombuffer(self.data, np.uint8) | in_variable.view(np.uint8) * np.uint8(_BLANK)
        blanked[self.starts] = VARIABLE[0]
        self.forms = blanked.tobytes().translate(None, bytes([_BLANK])).split(b"\0")[1:-1]


def _runs_holding(runs: NDArray[np.bool_], marks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The runs of True that hold a mark. The first and the last place must lie outside any run.

    As bits of a number, adding a mark to its run carries it to the run's end; in the other bit order, to its start.
    """
    held = np.zeros(len(runs), np.uint8)
    for order in ("little", "big"):
        ones, added = (int.from_bytes(np.packbits(bits, bitorder=order).data, order) for bits in (runs, marks))
        reached = (((ones + added) ^ ones) & ones | added).to_bytes((len(runs) + 7) // 8, order)
        held |= np.unpackbits(np.frombuffer(reached, np.uint8), count=len(runs), bitorder=order)
    return held.view(np.bool_)


@cache
def _classes(joiners: str) -> bytes:
    kinds = dict.fromkeys(string.ascii_letters + joiners, _LETTER) | dict.fromkeys(string.digits, _DIGIT) | {"\0": _END}
    return bytes(kinds.get(chr(code), _GAP) for code in range(256))
