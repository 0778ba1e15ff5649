"""The numbers that are kept for each record, and the tables that they point into."""

import hashlib
import math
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
_MAX_REMEMBERED_SHAPES = 200_000
_MAX_NAMES = 100_000


@dataclass(slots=True)
class Template:
    id: str
    text: str
    words: list[str]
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
        self._seen: dict[tuple[object, ...], int] = {}
        self._routes, self._clients = _Names(), _Names()
        self._source = -1
        self.latest_time = math.nan

    def add(self, source: int, entries: list[Entry], times: list[float]) -> None:
        is_new_source = source != self._source
        if is_new_source or len(self._seen) > _MAX_REMEMBERED_SHAPES:
            self._source = source
            self._seen.clear()
        self._add_requests(entries)
        self._add_kinds(entries)
        seconds = np.array([math.nan if is_new_source else self._times[-1], *times])
        seconds[~((seconds > 0) & (seconds < 7e9))] = math.nan
        self.latest_time = np.fmax.reduce(seconds, initial=self.latest_time)
        last_timed = np.maximum.accumulate(np.where(np.isnan(seconds), 0, np.arange(len(seconds))))
        self._times.frombytes(seconds[last_timed][1:].tobytes())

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

    def _add_kinds(self, entries: list[Entry]) -> None:
        labels, texts = [""] * len(entries), [entry.message for entry in entries]
        for position, entry in enumerate(entries):
            if entry.request or entry.stack or entry.error:
                labels[position], texts[position] = topic_of(entry)
        seen, numbers = self._seen, []
        for entry, label, shape in zip(entries, labels, shapes_of(texts), strict=True):
            key = (shape, label, entry.level, entry.service, entry.release)
            number = seen.get(key)
            if number is None:
                mined = self._miner.add(shape, entry.level, label, entry.stack is not None)
                kind = (mined, entry.service, entry.release, self._source)
                if len(self._kinds) > 4 * _MAX_NAMES and kind not in self._kinds:
                    kind = (mined, None, None, self._source)
                number = seen[key] = self._kinds.setdefault(kind, len(self._kinds))
            numbers.append(number)
        self._kind_of_row.extend(numbers)

    def _add_requests(self, entries: list[Entry]) -> None:
        routes, clients = self._routes, self._clients
        rows = [
            (
                row,
                routes[route_of(request.path) if request.path else entry.message[:80]],
                clients[request.client],
                request.status or 0,
                math.nan if request.duration_ms is None else min(request.duration_ms, 1e12),
            )
            for row, entry in enumerate(entries, len(self._kind_of_row))
            if (request := entry.request)
        ]
        self._requests += np.array(rows, REQUEST).tobytes()


def _template(family: Family, words: list[str]) -> Template:
    body = " ".join(words)
    if family.is_stack:
        text = f"{family.label}: {body}" if body else family.label
    else:
        text = f"{body} [HTTP {family.label}]".lstrip() if family.label else body
    return Template(
        hashlib.sha256(f"{family.level} {text}".encode(errors="replace")).hexdigest()[:10], text, words, family
    )
