"""Splits the records by template and service, the unit in which change is judged."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inquest.analysis.logs.columns import Columns, Rows, Template, Times
from inquest.analysis.logs.episodes import Span
from inquest.analysis.logs.index import LogIndex

_ROTATION = re.compile(r"[-_.]?\d[\d_.-]*|\.(?:gz|bz2|xz|old)$")


@dataclass
class Group:
    template: Template
    service: str | None
    rows: Rows
    """In time order; those with no time come last."""
    times: Times
    span: Span
    """What the files that could hold it cover. A file that starts late must not make its noise look new."""


def groups_of(index: LogIndex, until: float) -> list[Group]:
    columns = index.columns
    stems = [_ROTATION.sub("", source.name) for source in index.sources]
    spans: defaultdict[Hashable, list[float]] = defaultdict(list)
    for coverage in index.coverage():
        if coverage.start and coverage.end:
            for stream in (_ROTATION.sub("", coverage.source), *coverage.services):
                spans[stream] += (coverage.start.timestamp(), coverage.end.timestamp())
    numbers: dict[tuple[int, str | None], int] = {}
    streams: defaultdict[int, set[Hashable]] = defaultdict(set)
    group_of_kind = []
    for kind, template in zip(columns.kinds, columns.template_of_kind.tolist(), strict=True):
        group_of_kind.append(numbers.setdefault((template, kind.service), len(numbers)))
        streams[group_of_kind[-1]].update((stems[kind.source], kind.service))
    whole, keys, groups = span_of(columns, until), list(numbers), []
    for number, rows in positions_by(np.array(group_of_kind, np.uint32)[columns.kind_of_row]):
        rows = rows[~(columns.times[rows] > until)]
        rows = rows[np.argsort(columns.times[rows], kind="stable")]
        edges = [edge for stream in streams[number] for edge in spans[stream]] or whole
        span = Span(max(min(edges), whole.start), min(max(edges), whole.end))
        if len(rows):
            groups.append(Group(columns.templates[keys[number][0]], keys[number][1], rows, columns.times[rows], span))
    return groups


def span_of(columns: Columns, until: float) -> Span:
    """From the first record to the last, leaving out strays such as those from a clock not yet set."""
    times = columns.times[columns.times <= until]
    if not len(times):
        return Span(0, 0)
    low, high = np.quantile(times[:: len(times) // 100_000 + 1], [0.02, 0.98])
    reach = max(100 * (high - low), 86_400)
    is_near = (times >= low - reach) & (times <= high + reach)
    return Span(float(times.min(where=is_near, initial=low)), float(times.max(where=is_near, initial=high)))


def positions_by(keys: NDArray[np.integer]) -> Iterator[tuple[int, Rows]]:
    """Each distinct key, with the positions that hold it."""
    order, counts = np.argsort(keys, kind="stable"), np.bincount(keys)
    ends = np.cumsum(counts)
    for key in np.flatnonzero(counts).tolist():
        yield key, order[ends[key] - counts[key] : ends[key]]
