"""Keeps one source's records: a few numbers each in memory, and their text in a temporary file."""

import os
import tempfile
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from inquest.domain.logs import LogRecord
from inquest.sources.logs.entry import Entry
from inquest.sources.logs.exports import Parser
from inquest.sources.logs.fields import all_fields, parse_fields

_SCAN_RECORDS = 4096


class Spool:
    """Text by number. The copy lets records be read again after their file is rotated, or if it was a pipe."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._offsets = array("q", [0])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def extend(self, raws: list[str]) -> None:
        data = "\0".join([*raws, ""]).encode(errors="replace")
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0) + (self._offsets[-1] + 1)
        self._file.write(data)
        self._file.flush()
        self._offsets.frombytes(ends.astype(np.int64).tobytes())

    def text(self, start: int, stop: int) -> str:
        """These records, with NUL between them."""
        offset = self._offsets[start]
        return os.pread(self._file.fileno(), self._offsets[stop] - offset - 1, offset).decode()

    def blocks(self) -> Iterator[tuple[int, list[str]]]:
        for start in range(0, len(self), _SCAN_RECORDS):
            yield start, self.text(start, min(start + _SCAN_RECORDS, len(self))).split("\0")

    def close(self) -> None:
        self._file.close()


class Source:
    """A file, or the answer of a live source, which occupies the index's rows from `first_row`."""

    def __init__(self, name: str, first_row: int, parse: Parser, live: Sequence[LogRecord] = ()) -> None:
        self.name, self.first_row = name, first_row
        self.lines = array("I")
        self._parse, self._live = parse, live

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + len(self.lines))

    def entry(self, row: int, raw: str) -> Entry:
        return entry_of(self._live[row - self.first_row]) if self._live else self._parse(raw)

    def record(self, row: int, raw: str, time: datetime | None) -> LogRecord:
        if self._live:
            return replace(self._live[row - self.first_row])
        entry = self._parse(raw)
        return entry.to_record(self.name, self.lines[row - self.first_row], raw, time, all_fields(entry, raw))


def entry_of(record: LogRecord) -> Entry:
    entry = parse_fields(record.fields | {"message": record.message})
    entry.stamp = record.time.timestamp() if record.time else None
    entry.level, entry.service, entry.stack = record.level, record.service, record.stack
    return entry
