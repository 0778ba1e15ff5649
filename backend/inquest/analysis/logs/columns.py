"""The numbers that are kept for each record, and the tables that they point into."""

import hashlib
import math
import re
from array import array
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inquest.analysis.logs.miner import Family, Miner
from inquest.analysis.logs.shapes import shapes_of
from inquest.analysis.logs.topics import topic_of
from inquest.domain.logs import Level
from inquest.sources.logs.entry import LEVELS, Entry
from inquest.sources.logs.requests import route_of

Rows = NDArray[np.intp]
Times = NDArray[np.float64]

REQUEST = np.dtype([("row", "u4"), ("route", "u4"), ("client", "u4"), ("status", "u2"), ("duration", "f4")])
_NUMBERED = re.compile(r"\S*\d\S*")
_OTHER_ROUTES = "other routes"
_MAX_KINDS = 400_000
_MAX_NAMES = 100_000


@dataclass(slots=True)
class Template:
    id: str
    text: str
    words: tuple[str, ...]
    """The words of the text that varies; `text` also holds the family's label."""
    family: Family
    count: int = 0

    @property
    def level(self) -> Level | None:
        return self.family.level

    @property
    def gravity(self) -> int:
        """2 for an error, 1 for a warning or for words of failure, else 0."""
        rank = LEVELS.index(self.level) if self.level else None
        if self.family.label[:1] == "5" or (rank or 0) >= LEVELS.index("error"):
            return 2
        return int(self.level == "warning" or self.family.is_stack or (rank is None and bool(self.family.alarms)))


class Kind(NamedTuple):
    """What many records have in common."""

    shape: int
    service: str | None
    release: str | None
    source: int


class Reading(NamedTuple):
    kind: int
    route: int
    """0 if the record is no request."""
    status: int


class Parsed:
    """The columns of one batch of records."""

    def __init__(self, count: int) -> None:
        self.readings = np.zeros((count, len(Reading._fields)), np.intp)
        self.stamps, self.clients = np.full(count, None), np.full(count, None)
        self.durations = np.full(count, math.nan)

    def fill(self, rows: list[int], entries: list[Entry], readings: list[Reading]) -> None:
        for row, entry, reading in zip(rows, entries, readings, strict=True):
            self.readings[row], self.stamps[row] = reading, entry.stamp
            if request := entry.request:
                self.clients[row], self.durations[row] = request.client, request.duration_ms


@dataclass
class Columns:
    times: Times
    """Epoch seconds. A record with no time has that of the one before it, or else NaN."""
    kind_of_row: NDArray[np.uint32]
    kinds: list[Kind]
    template_of_kind: Rows
    templates: list[Template]
    requests: NDArray[np.void]
    routes: list[str | None]
    clients: list[str | None]

    def rows_of(self, wanted_kinds: NDArray[np.bool_]) -> Rows:
        return np.flatnonzero(wanted_kinds[self.kind_of_row])


class _Names(dict[str | None, int]):
    """Numbers names as they come. 0 is no name, or one too many."""

    def __init__(self) -> None:
        super().__init__({None: 0})

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self)) if len(self) < _MAX_NAMES else 0


class ColumnBuilder:
    def __init__(self) -> None:
        self._miner = Miner()
        self._times, self._kind_of_row, self._requests = array("d"), array("I"), bytearray()
        self._kinds: dict[tuple[int, str | None, str | None, int], int] = {}
        self._routes, self._clients = _Names(), _Names()
        self._routes[_OTHER_ROUTES] = 1
        self._source = -1
        self._last_time = self.latest_time = math.nan

    def begin_source(self) -> None:
        self._source += 1
        self._last_time = math.nan

    def classify(self, entries: list[Entry]) -> list[Reading]:
        if not entries:
            return []
        labels, texts = zip(*map(topic_of, entries), strict=True)
        return [
            Reading(self._kind(entry, label, shape), self._route(entry), (entry.request and entry.request.status) or 0)
            for entry, label, shape in zip(entries, labels, shapes_of(list(texts)), strict=True)
        ]

    def append(self, parsed: Parsed, times: list[float]) -> None:
        kinds, routes, statuses = parsed.readings.T
        rows = np.flatnonzero(routes)
        requests = np.zeros(len(rows), REQUEST)
        requests["row"], requests["route"], requests["status"] = rows + len(self._times), routes[rows], statuses[rows]
        requests["client"] = list(map(self._clients.__getitem__, parsed.clients[rows]))
        requests["duration"] = np.clip(parsed.durations[rows], 0, 1e12)
        self._requests += requests.tobytes()
        self._kind_of_row.frombytes(kinds.astype(np.uint32).tobytes())
        seconds = np.array([self._last_time, *times])
        seconds[~((seconds > 0) & (seconds < 7e9))] = math.nan
        seconds = seconds[np.maximum.accumulate(np.where(np.isnan(seconds), 0, np.arange(len(seconds))))]
        self._last_time, self.latest_time = seconds[-1], np.fmax.reduce(seconds, initial=self.latest_time)
        self._times.frombytes(seconds[1:].tobytes())

    def build(self) -> Columns:
        template_of_shape, mined = self._miner.finish()
        kinds = list(map(Kind._make, self._kinds))
        columns = Columns(
            np.array(self._times),
            np.array(self._kind_of_row, np.uint32),
            kinds,
            np.array([template_of_shape[kind.shape] for kind in kinds], np.intp),
            [_template(family, words) for family, words in mined],
            np.frombuffer(bytes(self._requests), REQUEST),
            list(self._routes),
            list(self._clients),
        )
        counts = np.bincount(columns.kind_of_row, minlength=len(kinds))
        for position, count in zip(columns.template_of_kind.tolist(), counts.tolist(), strict=True):
            columns.templates[position].count += count
        return columns

    def _kind(self, entry: Entry, label: str, shape: bytes) -> int:
        mined = self._miner.add(shape, entry.level, label, entry.stack is not None)
        kind = (mined, entry.service, entry.release, self._source)
        if len(self._kinds) > _MAX_KINDS and kind not in self._kinds:
            kind = (mined, None, None, self._source)
        return self._kinds.setdefault(kind, len(self._kinds))

    def _route(self, entry: Entry) -> int:
        """A timed operation that has no path goes by its message. An error that quotes a request is not one more."""
        request = entry.request
        if request is None or (request.status is None and request.duration_ms is None and entry.level in LEVELS[2:]):
            return 0
        name = route_of(request.path) if request.path else _work_named(entry.message, request.status)
        return self._routes[name] or self._routes[_OTHER_ROUTES]


def _work_named(message: str, status: int | None) -> str:
    """What follows a status only spells it out."""
    return _NUMBERED.sub("<*>", message[:80].partition(f" {status} ")[0])


def _template(family: Family, words: tuple[str, ...]) -> Template:
    body = " ".join(words)
    if family.is_stack:
        text = f"{family.label}: {body}" if body else family.label
    else:
        text = f"{body} [HTTP {family.label}]".lstrip() if family.label else body
    return Template(
        hashlib.sha256(f"{family.level} {text}".encode(errors="replace")).hexdigest()[:10], text, words, family
    )
