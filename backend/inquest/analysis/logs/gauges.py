"""Figures that a program logs about itself, such as its memory or its lag, and that keep climbing."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from inquest.analysis.logs.groups import Group
from inquest.analysis.logs.index import LogIndex
from inquest.analysis.logs.values import evenly
from inquest.analysis.telemetry.findings import Period
from inquest.analysis.telemetry.growth import growths
from inquest.analysis.telemetry.signals import Signal
from inquest.domain.logs import Climb
from inquest.domain.masking import mask

_RESOURCES = {
    "memory": r"rss|mem(?:ory)?|heap",
    "disk": r"disk",
    "files": r"fds",
    "connections": r"connections|sockets",
    "threads": r"threads|goroutines",
    "backlog": r"lag|backlog|queue",
}
_GAUGE = re.compile(
    rf"(?i)\b((?:[a-z]+_)?(?:{'|'.join(_RESOURCES.values())})(?:[_ ]?[a-z]+)?(?:_[a-z]+)?)\"?[=:] ?\"?(\d+(?:\.\d+)?)"
)
_OWNERS = ("process", "proc", "comm", "command", "container", "pod", "group", "topic", "queue", "mount", "name")
_BUSIEST = 200
_SAMPLE = 600
_LEAST_RECORDS = 12
_SHOWN = 3


def find_climbs(index: LogIndex, groups: list[Group], onset: float | None) -> list[Climb]:
    busiest = sorted((group for group in groups if len(group.rows) >= _LEAST_RECORDS), key=lambda g: -len(g.rows))
    gauged = [group for group in busiest[:_BUSIEST] if _GAUGE.search(index.record(group.rows[0]).raw[:2000])]
    found = growths([signal for group in gauged for signal in _signals(index, group)], Period(onset or 0))
    return [
        Climb(resource=resource, owner=finding.service or None, what=finding.sentence)
        for finding in sorted((growth.finding for growth in found), key=lambda finding: -finding.weight)[:_SHOWN]
        for resource in [next(name for name, words in _RESOURCES.items() if re.search(words, finding.sentence, re.I))]
    ]


def _signals(index: LogIndex, group: Group) -> Iterator[Signal]:
    points = defaultdict(list)
    for record in map(index.record, evenly(group.rows, _SAMPLE)):
        named = (record.fields[key] for key in _OWNERS if isinstance(record.fields.get(key), str))
        owner = next(named, record.service or "")
        for name, value in _GAUGE.findall(record.raw[:2000]):
            if record.time:
                points[owner, name].append((record.time.timestamp(), float(value)))
    for (owner, name), series in points.items():
        times, values = np.array(sorted(series)).T
        yield Signal(mask(owner)[:120], name, times, values)
