"""Splits many time stamps at once into a coarse part, which they share, and the seconds since then.

Parsing a stamp is slow, and this leaves one to parse for each hour or so.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_LONGEST = 80
_ZERO = np.uint8(ord("0"))
# These match layouts, in which every digit is 0.
_EPOCH = re.compile(rb"0{7}(?P<seconds>000)(?P<fraction>(?:000){0,3}|\.0+)")
_CLOCK = re.compile(
    rb"(?:[^:]*+(?:(?<=/0000):00)?:|0{6} 00|0000-00-00-00\.)(?P<minutes>00)[:.]?(?P<seconds>00)"
    rb"(?>[.,:](?P<fraction>0+)|)(?![:0]).*"
)
_FIRST_DIGIT_IS_WORTH = {
    _EPOCH: {"seconds": 100, "fraction": 0.1},
    _CLOCK: {"minutes": 600, "seconds": 10, "fraction": 0.1},
}


class SplitStamps(NamedTuple):
    coarse: list[bytes]
    """With zeros for the minutes and seconds; one for each run of stamps in which that is the same."""
    run_lengths: NDArray[np.intp]
    seconds: NDArray[np.float64]


def split_stamps(stamps: list[str]) -> SplitStamps:
    if max(map(len, stamps), default=0) > _LONGEST:
        stamps = [stamp if len(stamp) <= _LONGEST else "" for stamp in stamps]
    try:
        coarse = np.array(stamps, "S")
    except UnicodeEncodeError:
        coarse = np.array([stamp.encode(errors="replace") for stamp in stamps], "S")
    grid = coarse.view(np.uint8).reshape(len(coarse), coarse.itemsize)
    digits = grid - _ZERO
    digits *= digits < 10
    layouts = (grid - digits).view(coarse.dtype).ravel()
    seconds = np.zeros(len(stamps))
    for layout in set(layouts[_run_starts(layouts)].tolist()):
        if worth := _worth_of_digits(layout):
            rows, positions = np.flatnonzero(layouts == layout), list(worth)
            cells = rows[:, None], positions
            seconds[rows] = digits[cells] @ list(worth.values())
            grid[cells] = _ZERO
    starts = _run_starts(coarse)
    return SplitStamps(coarse[starts].tolist(), np.diff(starts, append=len(coarse)), seconds)


def _run_starts(values: NDArray[np.bytes_]) -> NDArray[np.intp]:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


@lru_cache(maxsize=1024)
def _worth_of_digits(layout: bytes) -> dict[int, float]:
    """In seconds, by position."""
    for pattern, parts in _FIRST_DIGIT_IS_WORTH.items():
        if found := pattern.fullmatch(layout):
            return {
                position: first / 10**rank
                for part, first in parts.items()
                for rank, position in enumerate(at for at in range(*found.span(part)) if layout[at] == _ZERO)
            }
    return {}
