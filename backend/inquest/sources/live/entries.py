"""Turns what log services store into the records that a file gives."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from inquest.domain.logs import LogRecord
from inquest.sources.logs.entry import level_named
from inquest.sources.logs.records import parse_record, record_from_fields, records_from_lines


@dataclass(slots=True)
class Entry:
    """A line, and what the service knows about it."""

    time: datetime
    text: str
    service: str | None = None
    level: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    origin: str | None = None
    """The stream of lines that it belongs to, where a record such as a traceback may be spread over several."""


def records_of(source: str, entries: list[Entry]) -> list[LogRecord]:
    """In time order, and numbered in that order."""
    streams: defaultdict[str | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        # What has several lines was joined before it was shipped.
        streams[None if "\n" in entry.text.rstrip() else entry.origin].append(entry)
    found = [(entry, parse_record(entry.text, source, 0, entry.time, entry.service)) for entry in streams.pop(None, [])]
    for stream in streams.values():
        joined = records_from_lines([(entry.time, entry.text.rstrip()) for entry in stream], source, stream[0].service)
        found += [(stream[record.line - 1], record) for record in joined]
    found.sort(key=lambda pair: pair[0].time)
    return [_completed(record, entry, line) for line, (entry, record) in enumerate(found, 1)]


def _completed(record: LogRecord, entry: Entry, line: int) -> LogRecord:
    """What the line does not say itself is taken from the fields beside it."""
    record = replace(record, line=line, level=record.level or level_named(entry.level or ""))
    if fields := {key: value for key, value in entry.fields.items() if value not in (None, "")}:
        beside = record_from_fields({**fields, "message": ""}, record.source)
        record.fields = {key: value for key, value in beside.fields.items() if key != "message"} | record.fields
        if beside.stack and not record.stack:
            # A claim about the trace needs a line to quote.
            record.stack, record.raw = beside.stack, f"{record.raw} {beside.raw}"
    return record
