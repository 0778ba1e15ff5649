"""Every log record of a run, parsed once."""

import math
import re
import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import numpy as np

from inquest.analysis.logs.columns import ColumnBuilder, Columns, Parsed, Rows, Template
from inquest.analysis.logs.forms import FormReader
from inquest.analysis.logs.store import Source, Spool, entry_of
from inquest.analysis.patterns import safe_pattern
from inquest.domain.errors import BadInputError
from inquest.domain.incident import Coverage, Gap
from inquest.domain.logs import Level, LogRecord
from inquest.sources.logs.clock import Clock
from inquest.sources.logs.entry import LEVELS, Entry
from inquest.sources.logs.exports import frame
from inquest.sources.logs.parser import parse_entry
from inquest.sources.text import STANDARD_INPUT, Progress, expand_paths, text_chunks
from inquest.sources.times import Zone, zone_named

_SEARCHED_CHARACTERS = 100_000


class LogIndex:
    def __init__(self, zone: Zone = None) -> None:
        self.gaps: list[Gap] = []
        self.refusals: list[str] = []
        self.sources: list[Source] = []
        self._zone, self._zone_is_given = zone_named(zone), zone is not None
        self._spool, self._builder = Spool(), ColumnBuilder()
        self._columns: Columns | None = None
        self._clocks: list[tuple[Source, Clock]] = []
        self._assumed_zone = "UTC"
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def __len__(self) -> int:
        return len(self._spool)

    @property
    def columns(self) -> Columns:
        with self._lock:
            self._columns = self._columns or self._builder.build()
            return self._columns

    @property
    def assumptions(self) -> list[str]:
        zone = None if self._zone_is_given else self._assumed_zone
        return [stated for source, clock in self._clocks for stated in clock.assumptions(source.name, zone)]

    @property
    def lacks_zone(self) -> bool:
        return not self._zone_is_given and any(clock.lacks_zone for _, clock in self._clocks)

    def assume_offset(self, hours: float, why: str) -> None:
        """Read the times that name no zone as so far ahead of UTC. For use once all records are added."""
        self._assumed_zone = f"UTC{hours:+g}, {why}"
        for source, clock in self._clocks:
            if clock.lacks_zone:
                self.columns.times[source.rows] -= 3600 * hours

    def add_files(
        self, paths: Iterable[Path], reference: datetime | None = None, progress: Progress = lambda count: None
    ) -> None:
        """A file that cannot be read becomes a gap. `reference` dates stamps that lack a year or a day."""
        _keep_freed_memory()
        for path in sorted(expand_paths(paths), key=_lacks_year):
            known = len(self)
            try:
                self._add_file(path, reference, progress)
            except BadInputError as error:
                why = str(error) if str(path) in str(error) else f"{path}: {str(error).rstrip('.')}."
                self.refusals.append(why)
                self.gaps.append(Gap(what=f"{'The rest of' if len(self) > known else 'The log'} {path}", why=why))
            else:
                if len(self) == known:
                    self.gaps.append(Gap(what=f"The log {path}", why=f"{path} holds no records."))

    def add_records(self, source_name: str, records: Iterable[LogRecord]) -> None:
        if live := list(records):
            entries = [entry_of(record) for record in live]
            raws = [(record.raw or record.message).replace("\0", "") for record in live]
            with self._lock:
                self._builder.begin_source()
                self.sources.append(Source(source_name, len(self), parse_entry, live))
                parsed = Parsed(len(live))
                parsed.fill(list(range(len(live))), entries, self._builder.classify(entries))
                self._append(range(len(live)), raws, parsed, [entry.stamp or math.nan for entry in entries])

    def templates(self) -> list[Template]:
        """The commonest first."""
        return sorted(self.columns.templates, key=lambda template: (-template.count, template.text))

    def record(self, row: int) -> LogRecord:
        columns = self.columns
        record = self._source_of(row).record(row, self._spool.text(row, row + 1), moment(columns.times[row]))
        record.template = columns.templates[columns.template_of_kind[columns.kind_of_row[row]]].id
        return record

    def entries(self) -> Iterator[tuple[Source, int, Entry]]:
        """Every record with its row, in the order of the files; cheaper than `records`."""
        for start, raws in self._spool.blocks():
            for row, raw in enumerate(raws, start):
                source = self._source_of(row)
                yield source, row, source.entry(row, raw)

    def records(
        self, template: str | None = None, since: datetime | None = None, until: datetime | None = None
    ) -> Iterator[LogRecord]:
        """In time order."""
        columns = self.columns
        wanted = np.array([template in (None, known.id) for known in columns.templates], bool)
        return map(self.record, self._in_time_order(columns.rows_of(wanted[columns.template_of_kind]), since, until))

    def search(
        self,
        pattern: str = "",
        level: Level | None = None,
        service: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> tuple[int, list[LogRecord]]:
        """How many records match, in any letter case and at `level` or above, and one page of them in time order."""
        columns = self.columns
        levels = LEVELS[LEVELS.index(level) :] if level else (*LEVELS, None)
        wanted = [
            columns.templates[template].level in levels
            and (not service or (kind.service or "").lower() == service.lower())
            for kind, template in zip(columns.kinds, columns.template_of_kind, strict=True)
        ]
        is_wanted = np.array(wanted, bool)[columns.kind_of_row]
        if pattern:
            matches = safe_pattern(pattern).search
            for start, raws in self._spool.blocks():
                for position in np.flatnonzero(is_wanted[start : start + len(raws)]).tolist():
                    if not matches(raws[position], 0, _SEARCHED_CHARACTERS):
                        is_wanted[start + position] = False
        rows = self._in_time_order(np.flatnonzero(is_wanted), since, until)
        return len(rows), [self.record(row) for row in rows[offset : offset + limit]]

    def coverage(self) -> list[Coverage]:
        columns = self.columns
        services = defaultdict(set)
        for kind in columns.kinds:
            if kind.service:
                services[kind.source].add(kind.service)
        return [
            Coverage(
                source=source.name,
                kind="logs",
                start=moment(np.fmin.reduce(columns.times[source.rows])),
                end=moment(np.fmax.reduce(columns.times[source.rows])),
                services=sorted(services[number])[:200],
                records=len(source.lines),
            )
            for number, source in enumerate(self.sources)
            if source.lines
        ]

    def _add_file(self, path: Path, reference: datetime | None, progress: Progress) -> None:
        batches, parse = frame(text_chunks(path, progress))
        written = datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.is_file() else datetime.now(UTC)
        clock = Clock(self._zone, reference or moment(self._builder.latest_time) or written)
        source = Source("standard input" if path == STANDARD_INPUT else str(path), len(self), parse)
        reader = FormReader(parse, self._builder.classify)
        for lines, raws in batches:
            if raws:
                with self._lock:
                    if not source.lines:
                        self._builder.begin_source()
                        self.sources.append(source)
                    parsed = reader.read(raws)
                    self._append(lines, raws, parsed, clock.read(parsed.stamps.tolist()))
        self._clocks.append((source, clock))

    def _append(self, lines: Iterable[int], raws: list[str], parsed: Parsed, times: list[float]) -> None:
        self._columns = None
        self._builder.append(parsed, times)
        self._spool.extend(raws)
        self.sources[-1].lines.extend(lines)

    def _source_of(self, row: int) -> Source:
        return self.sources[bisect_right(self.sources, row, key=lambda source: source.first_row) - 1]

    def _in_time_order(self, rows: Rows, since: datetime | None, until: datetime | None) -> Rows:
        times = self.columns.times
        if since:
            rows = rows[~(times[rows] < since.timestamp())]
        if until:
            rows = rows[~(times[rows] > until.timestamp())]
        return rows[np.argsort(times[rows], kind="stable")]


def open_logs(paths: Iterable[Path], zone: Zone = None) -> LogIndex:
    index = LogIndex(zone)
    index.add_files(paths)
    return index


def moment(seconds: float) -> datetime | None:
    return None if math.isnan(seconds) else datetime.fromtimestamp(seconds, UTC)


def _keep_freed_memory() -> None:
    """glibc returns each batch's arrays to the kernel, and faulting them in again takes a fifth of the time.

    Once it has seen a block this large freed, it keeps smaller ones.
    """
    np.empty(16 << 20, np.uint8)


def _lacks_year(path: Path) -> bool:
    """Such files are read last, to take their year from the others."""
    try:
        return path.is_file() and not re.search(r"20\d\d[-/:]|\b1\d{9}", next(text_chunks(path), "")[:300])
    except BadInputError:
        return False
