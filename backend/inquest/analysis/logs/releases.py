"""The versions, tags and commits that the logs name."""

import re
from collections.abc import Iterator

import numpy as np

from inquest.analysis.logs.groups import Group, positions_by
from inquest.analysis.logs.index import LogIndex, moment
from inquest.domain.logs import Release

_ANNOUNCES = re.compile(
    r"(?i)deploy|release|version|revision|commit|\bsha\b|build|\bimage\b|roll(?:out|ed|ing)|start|boot"
)
_NAME = r"(?=[0-9a-f]*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}\b(?!-)|v?\d+\.\d+(?:\.\d+)?(?:[-+][\w.]*\w)?(?![\w%]|\.\d)"
_NAMED = re.compile(
    rf"(?i)(?:\b(?:deploy\w*|release\w*|version|revision|rev|commit|sha|git_\w+|build|tag|image)\b"
    rf"(?:[ =:]+[a-z][\w/.-]*+){{0,2}}?[ =:@(\"']+|(?<![\w./])(?=v\d+\.\d))({_NAME})"
)
_MAX_ANNOUNCEMENTS = 100
_MAX_RELEASES = 20


def find_releases(index: LogIndex, groups: list[Group]) -> list[Release]:
    """The latest ones, oldest first."""
    seen: dict[tuple[str, str | None], list[float]] = {}
    for name, service, times in (*_in_fields(index), *_in_messages(index, groups)):
        seen.setdefault((name[:80], service), []).extend(times)
    spans = {key: (np.fmin.reduce(times), np.fmax.reduce(times)) for key, times in seen.items()}
    latest = sorted(spans, key=lambda key: np.nan_to_num(spans[key][0]))[-_MAX_RELEASES:]
    return [
        Release(name=key[0], service=key[1], first_seen=moment(spans[key][0]), last_seen=moment(spans[key][1]))
        for key in latest
    ]


def _in_fields(index: LogIndex) -> Iterator[tuple[str, str | None, list[float]]]:
    columns = index.columns
    # A bare small number under "version" is a schema's or a row's.
    is_named = [
        bool(kind.release and not (kind.release.isdecimal() and len(kind.release) < 3)) for kind in columns.kinds
    ]
    rows = columns.rows_of(np.array(is_named, bool))
    for number, positions in positions_by(columns.kind_of_row[rows]):
        kind, times = columns.kinds[number], columns.times[rows[positions]]
        yield str(kind.release), kind.service, [np.fmin.reduce(times), np.fmax.reduce(times)]


def _in_messages(index: LogIndex, groups: list[Group]) -> Iterator[tuple[str, str | None, list[float]]]:
    announcing = [
        group for group in groups if not group.template.family.label and _ANNOUNCES.search(group.template.text)
    ]
    for group in sorted(announcing, key=lambda group: len(group.rows))[:_MAX_ANNOUNCEMENTS]:
        for row in group.rows[-_MAX_ANNOUNCEMENTS:]:
            for name in _NAMED.findall(index.record(row).message[:500]):
                yield name, group.service, [index.columns.times[row]]
