"""Loki."""

from collections import Counter

from inquest.domain.errors import SourceError
from inquest.settings.live import LokiSettings
from inquest.sources.http import HttpSource, Page
from inquest.sources.live.entries import Entry
from inquest.sources.live.log_source import LogSource
from inquest.sources.live.readings import Period, from_nanoseconds, nanoseconds

_PAGE_SIZE = 5_000
_SERVICE_LABELS = ("service_name", "service", "app", "container", "job")

_Line = tuple[int, str, tuple[tuple[str, str], ...]]
"""Its time, its text and the labels of its stream."""


class Loki(LogSource[LokiSettings]):
    def only_errors(self) -> str:
        return f'{self.query} |~ "(?i)error|exception|fatal|panic|critical"'

    def page(
        self, http: HttpSource, query: str, period: Period, cursor: tuple[int, Counter[_Line]] | None, wanted: int
    ) -> Page[Entry]:
        # Loki has no cursor: the next page starts at this one's last instant, whose lines then come again.
        start, seen = cursor or (nanoseconds(period.start), Counter())
        limit = min(_PAGE_SIZE, wanted + seen.total())
        data = http.get(
            "/loki/api/v1/query_range",
            {"query": query, "start": start, "end": nanoseconds(period.end), "limit": limit, "direction": "forward"},
        )["data"]
        if data["resultType"] != "streams":
            raise SourceError(f"{self.name} answered with numbers; give a LogQL query that selects lines.")
        lines: list[_Line] = [
            (int(time), text, tuple(sorted(stream["stream"].items())))
            for stream in data["result"]
            for time, text, *_ in stream["values"]
        ]
        lines.sort(key=lambda line: line[0])
        entries = [_entry(line) for line in _unseen(lines, seen.copy())]
        if len(lines) < limit:
            return Page(entries)
        last = lines[-1][0]
        return Page(entries, (last, Counter(line for line in lines if line[0] == last)))


def _unseen(lines: list[_Line], seen: Counter[_Line]) -> list[_Line]:
    fresh = []
    for line in lines:
        seen[line] -= 1
        if seen[line] < 0:
            fresh.append(line)
    return fresh


def _entry(line: _Line) -> Entry:
    time, text, stream = line
    labels = dict(stream)
    service = next((labels[name] for name in _SERVICE_LABELS if name in labels), None)
    level = labels.get("level") or labels.get("detected_level")
    # A detected level differs between the lines of one traceback, and so cannot be part of what joins them.
    origin = str([pair for pair in stream if pair[0] not in ("level", "detected_level")])
    return Entry(from_nanoseconds(time), text, service, level, labels, origin)
