"""Frames logs that are not a record a line: CSV exports, JSON arrays and OTLP documents."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import orjson

from inquest.domain.errors import BadInputError
from inquest.sources.logs.entry import Entry
from inquest.sources.logs.fields import layout_of, parse_fields
from inquest.sources.logs.framing import Batch, frame_lines
from inquest.sources.logs.parser import complete, parse_entry, without_colour
from inquest.sources.text import MAX_LINE_CHARACTERS, join_chunks, whole_lines

_DOCUMENT = re.compile(r'\s*(?:\[\s*(?:\{\s*"|\]\s*$)|\{\s*\n\s*"|\{\s*"(?:resourceLogs"|\w+"\s*:\s*\[\s*\{))')
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_COLUMN_NAME = re.compile(r"[@_]?[^\W\d][\w .@/()-]{0,60}|")
_COLLECTIONS = ("logs", "records", "events", "entries", "items", "results", "data", "hits")
_OTLP_LEVELS = ("debug", "debug", "info", "warning", "error", "critical")
_TITLE_ROWS = 10
_BATCH_RECORDS = 2000

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))

Parser = Callable[[str], Entry]


def frame(chunks: Iterator[str]) -> tuple[Iterator[Batch], Parser]:
    """A file's records and the parser for them, chosen by how the file begins."""
    head = next(chunks, "")
    chunks = chain([head], chunks)
    if _DOCUMENT.match(head):
        return _batched(_document_records(without_colour(join_chunks(chunks, "the JSON document")))), parse_entry
    if table := _table_in(head):
        return _batched(table.rows(chunks)), table.parse
    return frame_lines(chunks), parse_entry


def _batched(records: Iterator[tuple[int, str]]) -> Iterator[Batch]:
    while batch := list(islice(records, _BATCH_RECORDS)):
        yield Batch([line for line, _ in batch], [raw for _, raw in batch])


@dataclass
class _Table:
    columns: list[str]
    delimiter: str
    header_line: int

    def rows(self, chunks: Iterable[str]) -> Iterator[tuple[int, str]]:
        taken: list[str] = []

        def lines() -> Iterator[str]:
            every_line = (
                line for piece in whole_lines(chunks, "the file") for line in without_colour(piece).split("\n")
            )
            for line in islice(every_line, self.header_line, None):
                taken.append(line)
                yield f"{line}\n"

        number = self.header_line + 1
        try:
            for row in csv.reader(lines(), delimiter=self.delimiter, skipinitialspace=True):
                if any(row) and row != self.columns:
                    yield number, "\n".join(taken)
                number += len(taken)
                taken.clear()
        except csv.Error as error:
            raise BadInputError(f"the row at line {number} is not valid CSV ({error}); close its quotes") from None

    def parse(self, raw: str) -> Entry:
        cells = next(csv.reader([raw], delimiter=self.delimiter, skipinitialspace=True))
        row = {name: cell.strip() for name, cell in zip(self.columns, cells, strict=False) if name and cell}
        return complete(parse_fields(row))


def _table_in(head: str) -> _Table | None:
    for number, line in enumerate(head.split("\n", _TITLE_ROWS)[:_TITLE_ROWS], 1):
        for delimiter in ",;\t|":
            columns = [name.strip() for name in next(csv.reader([line[:5000]], delimiter=delimiter), [])]
            if len(columns) > 1 and all(map(_COLUMN_NAME.fullmatch, columns)):
                roles = layout_of(tuple(columns)).keys.keys()
                if roles & {"message", "path", "request"} and roles & {"time", "level"}:
                    return _Table(columns, delimiter, number)
    return None


def _document_records(text: str) -> Iterator[tuple[int, str]]:
    decoder = json.JSONDecoder()
    position, line = 0, 1
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        line += gap[0].count("\n")
        try:
            value, position = decoder.raw_decode(text, gap.end())
            for record in _records_in(value):
                yield line, orjson.dumps(record).decode()
        except (RecursionError, orjson.JSONEncodeError):
            raise BadInputError(
                f"the JSON at line {line} is past the limit of 250 levels or 64 bits; mend it"
            ) from None
        except (AttributeError, TypeError):
            raise BadInputError(f"the JSON at line {line} does not follow OTLP; export it again") from None
        except ValueError as error:
            # A cut in the last record loses only that record.
            if position and "}" not in text[getattr(error, "pos", 0) :]:
                return
            raise BadInputError(f"it is not valid JSON ({error}); mend it or export it again") from None
        line += text.count("\n", gap.end(), position)


def _records_in(value: Any) -> Iterator[Any]:
    if not isinstance(value, dict):
        yield {"message": value}
    elif "resourceLogs" in value:
        yield from _otlp_records(value)
    elif (key := next(filter(value.get, _COLLECTIONS), None)) and not any(layout_of(tuple(value)).basics[::3]):
        for item in value[key] if isinstance(value[key], list) else [value[key]]:
            yield from _records_in(item)
    else:
        yield value


def _otlp_records(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for resource in document["resourceLogs"]:
        shared = _attributes(resource.get("resource", {}).get("attributes", []))
        for record in (record for scope in resource.get("scopeLogs", []) for record in scope.get("logRecords", [])):
            number, body = record.get("severityNumber"), _any_value(record.get("body", {}))
            numbered = _OTLP_LEVELS[(number - 1) // 4] if isinstance(number, int) and 0 < number < 25 else None
            stamps = (record.get("timeUnixNano"), record.get("observedTimeUnixNano"))
            yield {
                "timestamp": next((stamp for stamp in stamps if stamp not in (None, 0, "0")), None),
                "level": numbered or record.get("severityText"),
                **(body if isinstance(body, dict) else {"message": body}),
                **({"trace_id": record["traceId"]} if record.get("traceId") else {}),
                **shared,
                **_attributes(record.get("attributes", [])),
            }


def _attributes(pairs: list[dict[str, Any]]) -> dict[str, Any]:
    return {str(pair.get("key")): _any_value(pair.get("value", {})) for pair in pairs}


def _any_value(value: dict[str, Any]) -> Any:
    if "kvlistValue" in value:
        return _attributes(value["kvlistValue"].get("values", []))
    if "arrayValue" in value:
        return [_any_value(item) for item in value["arrayValue"].get("values", [])]
    return next(iter(value.values()), None)
