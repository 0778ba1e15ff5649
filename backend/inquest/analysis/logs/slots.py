"""Where, among a record's variables, stand the values that the index keeps."""

import math
import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inquest.analysis.logs.columns import Rows
from inquest.analysis.logs.shapes import Blanked
from inquest.analysis.logs.topics import topic_of
from inquest.sources.logs.entry import Entry
from inquest.sources.logs.requests import milliseconds

UNITS = ("ms", "s", "us", "ns")
MAX_KEYS = 4

# Digits that change a record's meaning: a numbered level, an API's version.
_MEANINGFUL = re.compile(rb"(?:(?:level|priority|severity|lvl)\W{1,4}(?=\d)|^<(?=\d)|/(?=v\d))")
_DIGIT = re.compile(r"\d")


class Slot(NamedTuple):
    """From `lead` bytes before one variable to `trail` bytes after another."""

    first: int
    lead: int
    last: int
    trail: int


NOWHERE = Slot(-1, 0, -1, 0)


class Slots(NamedTuple):
    stamp: Slot
    client: Slot
    duration: Slot
    duration_unit: int
    keys: tuple[Slot, ...]
    """The variables on which the record's level, service, release, route or status depends."""


def find_slots(blanked: Blanked, row: int, entry: Entry) -> Slots | None:
    """None if some value of the entry cannot be told for sure to stand in one place."""
    line, request = _Line(blanked, row), entry.request
    if entry.stack and _DIGIT.search(topic_of(entry)[0]):
        return None
    stamp, client = line.first_place_of(entry.stamp), line.first_place_of(request and request.client)
    duration = (
        line.place_of_duration(request.duration_ms) if request and request.duration_ms is not None else (NOWHERE, 0)
    )
    keys = {line.variable_at(sign.end()) for sign in _MEANINGFUL.finditer(line.text.lower())}
    for value in (entry.service, entry.release, request and request.status):
        if value and _DIGIT.search(str(value)):
            places = line.places_of(str(value))
            if not places:
                return None
            keys.update(places)
    if stamp is None or client is None or duration is None or len(keys) > MAX_KEYS:
        return None
    return Slots(stamp, client, *duration, tuple(sorted(keys)))


def read_slots(blanked: Blanked, rows: Rows, slots: NDArray[np.intp]) -> list[str]:
    """The text of one slot in each of these rows; empty for `NOWHERE`."""
    if not len(rows):
        return []
    first, lead, last, trail = slots.T
    base, is_somewhere = blanked.first_variable[rows], first >= 0
    starts = (blanked.starts[base + first] - lead) * is_somewhere
    ends = (blanked.ends[base + last] + trail) * is_somewhere
    # Each piece takes one byte more, which then becomes the separator.
    lengths = ends - starts + 1
    stops = np.cumsum(lengths)
    pieces = np.frombuffer(blanked.data, np.uint8).take(
        np.repeat(starts - stops + lengths, lengths) + np.arange(stops[-1])
    )
    pieces[stops - 1] = 0
    return bytes(pieces[:-1]).decode(errors="replace").split("\0")


class _Line:
    def __init__(self, blanked: Blanked, row: int) -> None:
        start, end = blanked.text_starts[row : row + 2].tolist()
        variables = slice(*blanked.first_variable[row : row + 2].tolist())
        self.text = blanked.data[start : end - 1]
        self._starts: list[int] = (blanked.starts[variables] - start).tolist()
        self._ends: list[int] = (blanked.ends[variables] - start).tolist()

    def variable_at(self, position: int) -> Slot:
        variable = bisect_right(self._ends, position)
        return Slot(variable, 0, variable, 0)

    def first_place_of(self, value: object) -> Slot | None:
        return NOWHERE if value is None else next(iter(self.places_of(str(value))), None)

    def places_of(self, value: str) -> list[Slot]:
        """Where it stands as whole variables, with at most fixed text around them."""
        wanted, places = value.encode(errors="replace"), []
        start = self.text.find(wanted) if wanted else -1
        while start >= 0:
            end = start + len(wanted)
            first, last = bisect_right(self._ends, start), bisect_left(self._starts, end) - 1
            if first <= last and start <= self._starts[first] and self._ends[last] <= end:
                places.append(Slot(first, self._starts[first] - start, last, end - self._ends[last]))
            start = self.text.find(wanted, end)
        return places

    def place_of_duration(self, duration: float) -> tuple[Slot, int] | None:
        found = []
        for variable, (start, end) in enumerate(zip(self._starts, self._ends, strict=True)):
            word = self.text[start:end].decode()
            for unit in range(len(UNITS) if word[-1].isdigit() else 1):
                if math.isclose(milliseconds(word, UNITS[unit]) or math.nan, duration):
                    found.append((Slot(variable, 0, variable, 0), unit))
        return found[0] if len(found) == 1 else None
