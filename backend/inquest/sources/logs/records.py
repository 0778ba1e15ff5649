"""Makes records of what a live source returns, as they would be read from a file."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import orjson

from inquest.domain.logs import LogRecord
from inquest.sources.logs.clock import Clock
from inquest.sources.logs.fields import all_fields
from inquest.sources.logs.framing import frame_lines
from inquest.sources.logs.parser import parse_entry, without_colour


def parse_record(
    raw: str, source: str, line: int = 0, time: datetime | None = None, service: str | None = None
) -> LogRecord:
    """One record in any format, with the time and the service that the source gave for it."""
    entry = parse_entry(without_colour(raw).rstrip("\n"))
    entry.service = entry.service or service
    if time is None and (seconds := Clock(UTC, datetime.now(UTC)).read([entry.stamp])[0]) > 0:
        time = datetime.fromtimestamp(seconds, UTC)
    return entry.to_record(source, line, raw, time, all_fields(entry, raw))


def record_from_fields(fields: dict[str, Any], source: str, line: int = 0) -> LogRecord:
    return parse_record(orjson.dumps(fields, default=str).decode(), source, line)


def records_from_lines(
    lines: Iterable[tuple[datetime | None, str]], source: str, service: str | None = None
) -> list[LogRecord]:
    """One stream's lines, oldest first, with those of a stack trace joined."""
    timed = [(time, part) for time, text in lines for part in text.rstrip("\n").split("\n")]
    return [
        parse_record(raw, source, line, timed[line - 1][0], service)
        for batch in frame_lines(["".join(f"{text}\n" for _, text in timed)])
        for line, raw in zip(*batch, strict=True)
    ]
