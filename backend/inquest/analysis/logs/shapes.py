"""Blanks out the words of many messages that hold a digit, all at once.

Most messages then equal one seen before, so finding their template is one dictionary look-up.
"""

import re
import string

import numpy as np

from inquest.sources.times import MONTH

VARIABLE = b"\x01"
_MAX_MESSAGE = 1000
_WORD, _DIGIT = 1, 3
_CLASSES = bytes(
    _DIGIT if char in string.digits else _WORD if char in string.ascii_letters + "_-.:/+%@" else 0
    for char in map(chr, range(256))
)
_DATE = (
    rb"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:\x01 )?%b +\x01(?:,? \x01)*(?: [A-Z]{3,4}\b(?: \x01)?)?"
    % MONTH.encode()
)
_QUANTITY = rb"[<>~]?\x01 (?:[KMGT]i?B|[mun]?s|secs?|seconds?|mins?|minutes?)\b"
_ADDRESS = rb"(?<![\w./@:-])(?:[a-z]+:/)?(?:/[\w.@~-]++){2,}+/?|(?<![\w.@-])[\w.-]++@[\w.-]++"
_HOST = rb"(?<![\w./-])(?:[a-z-]++\.)+(?:com|net|org|edu|gov|io|internal|local)(?:\.[a-z]{2})?\b(?![.(]\w)"
_NAMELESS = re.compile(b"|".join((_DATE, _QUANTITY, _ADDRESS, _HOST)))
_ASIDE = re.compile(rb" \(\x01?\)")


def generalised(shape: bytes) -> bytes:
    """Also blanks what varies without digits: dates in words, units, paths, mail addresses and host names."""
    return _ASIDE.sub(b"", _NAMELESS.sub(VARIABLE, shape))


def shapes_of(messages: list[str]) -> list[bytes]:
    """The first line of each message, with `VARIABLE` in place of each word that holds a digit."""
    text = "\n".join(messages)
    if text.count("\n") >= len(messages) or max(map(len, messages)) > _MAX_MESSAGE:
        text = "\n".join([message[:_MAX_MESSAGE].partition("\n")[0] for message in messages])
    data = f"\n{text}\n".encode(errors="replace")
    classes = np.frombuffer(data.translate(_CLASSES), np.uint8)
    in_word = classes != 0
    run_starts = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
    if not len(run_starts):
        return data[1:-1].split(b"\n")
    is_variable = np.maximum.reduceat(classes, run_starts) == _DIGIT
    blanked = np.frombuffer(data, np.uint8).copy()
    blanked[run_starts[0] :] *= np.repeat(~is_variable, np.diff(run_starts, append=len(data)))
    blanked[run_starts[is_variable]] = VARIABLE[0]
    return blanked[1:-1].tobytes().translate(None, b"\0").split(b"\n")
