"""Parses one record, whatever its format, so that a file may mix formats."""

import re
from typing import NamedTuple

import orjson

from inquest.domain.errors import BadInputError
from inquest.sources.logs.entry import Entry
from inquest.sources.logs.fields import layout_of, parse_fields, parse_pairs
from inquest.sources.logs.headers import parse_text, starts_with_stamp, syslog_message
from inquest.sources.logs.stacks import parse_stack

MAX_NESTING = 1024
_COLOUR = re.compile(r"(?:\x1b|\\u001[bB])\[[0-9;?]*[A-Za-z]")

_CONTAINER_PREFIX = re.compile(
    r"(?:\[pod/[^/\]]+/(?P<container>[^\]]+)\] |(?P<composed>[a-z][\w.-]*?)[-_]\d+ +\| )?"
    r"(?:(?P<stamp>\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)) (?:(?P<stream>std(?:out|err)) (?P<tag>[FP])(?: |$))?)?"
)
_WRAPPED = re.compile(r"\d{4}-\d\d-\d\dT\S++ (?:std(?:out|err) [FP]|[\[{]?[\d\"]|\w+=)|\[pod/|[a-z][\w.-]*+ +\| ")
_LOGFMT = re.compile(r"[A-Za-z_@][\w.@-]*+=(?:\"|\S*+ [\w.@-]++=)")
_WRAPPER_KEYS = ("log", "MESSAGE")


class Unwrapped(NamedTuple):
    """What a program wrote, and what the runtime that caught it added."""

    text: str
    stamp: object = None
    service: str | None = None
    stream: str | None = None
    is_partial: bool = False


def parse_entry(raw: str) -> Entry:
    if "\n" in raw:
        return _parse_lines(raw)
    if raw[:1] == "{":
        return _parse_json(raw)
    if _WRAPPED.match(raw) and (inner := unwrap(raw)).text != raw:
        return _within(inner, _parse_program_line(inner.text, inner.stamp))
    return _parse_program_line(raw)


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text or ("\\" in text and "\\u001" in text) else text


def unwrap(line: str) -> Unwrapped:
    """Take off what Docker, Compose, a CRI runtime, kubectl, journald or syslog put around a line."""
    if line[:1] == "{":
        fields = _json_object(line) if '"log"' in line or '"MESSAGE"' in line else None
        text = fields and fields.get("log", fields.get("MESSAGE"))
        if not fields or not isinstance(text, str):
            return Unwrapped(line)
        outer = parse_fields(fields)
        is_partial = "stream" in fields and len(text) >= 16_000 and not text.endswith("\n")
        stream = str(fields.get("stream", outer.service))
        return Unwrapped(text.rstrip("\r\n"), outer.stamp, outer.service, stream, is_partial)
    if sent := syslog_message(line):
        return Unwrapped(sent[1].replace("#011", "\t"), parse_text(line).stamp, sent[0], sent[0])
    prefix = _CONTAINER_PREFIX.match(line)
    assert prefix is not None
    service = prefix["container"] or prefix["composed"]
    return Unwrapped(line[prefix.end() :], prefix["stamp"], service, service, prefix["tag"] == "P")


def complete(entry: Entry) -> Entry:
    """Read what a structured record's message holds: a stack trace, or a text header with the level."""
    if entry.stack is None and "\n" in entry.message:
        entry.stack = parse_stack(entry.message)
    if entry.level is None:
        failed = entry.stack or entry.error or (entry.request and (entry.request.status or 0) >= 500)
        entry.level = parse_text(entry.message).level or ("error" if failed else None)
    return entry


def _parse_program_line(line: str, stamp: object = None) -> Entry:
    if line[:1] == "{":
        fields = _json_object(line)
        return complete(parse_fields(fields)) if fields else parse_text(line)
    if _LOGFMT.match(line):
        pairs = parse_pairs(line)
        if any(layout_of(tuple(pairs)).basics[:4]):
            return complete(parse_fields(pairs))
    # Without a time of its own, the text after a runtime's time is read as if that time were the program's.
    entry = parse_text(line if stamp is None or starts_with_stamp(line) else f"00:00:00 {line}")
    if entry.message[:2] == '{"' and (fields := _json_object(entry.message)):
        return _within(Unwrapped("", entry.stamp, entry.service), complete(parse_fields(fields)), entry)
    return entry


def _parse_json(raw: str) -> Entry:
    fields = _json_object(raw)
    if not fields:
        return parse_text(raw)
    entry = parse_fields(fields)
    if ("log" in fields or "MESSAGE" in fields) and any(fields.get(key) is entry.message for key in _WRAPPER_KEYS):
        inner = _parse_text_block(entry.message.rstrip("\r\n"), None)
        return _within(Unwrapped("", entry.stamp, entry.service), inner, entry)
    return complete(entry)


def _parse_lines(raw: str) -> Entry:
    first_line, _, rest = raw.partition("\n")
    first = unwrap(first_line)
    if first.text == first_line:
        return _parse_text_block(raw, None)
    lines = [first, *map(unwrap, rest.split("\n"))]
    text = "".join(line.text + ("" if line.is_partial else "\n") for line in lines)
    return _within(first, _parse_text_block(text.rstrip("\n"), first.stamp))


def _parse_text_block(text: str, stamp: object) -> Entry:
    first, _, rest = text.partition("\n")
    entry = _parse_program_line(first, stamp)
    if rest:
        entry.stack = entry.stack or parse_stack(f"{entry.message}\n{rest}")
        entry.message = f"{entry.message}\n{rest}"
        entry.level = entry.level or ("error" if entry.stack else None)
    return entry


def _within(wrapper: Unwrapped, entry: Entry, outer: Entry | None = None) -> Entry:
    # A runtime's time has a zone, and the program's often has none.
    entry.stamp = wrapper.stamp or entry.stamp
    entry.service = (entry.service or wrapper.service) if entry.fields else (wrapper.service or entry.service)
    if outer:
        entry.level = entry.level or outer.level
        entry.fields = (outer.fields or {}) | (entry.fields or {})
    return entry


def _json_object(text: str) -> dict[str, object] | None:
    try:
        fields: dict[str, object] = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg or "recursion" in error.msg:
            raise BadInputError(
                f"a record is nested deeper than the limit of {MAX_NESTING} levels; remove it"
            ) from None
        return _with_non_finite_numbers(text)
    return fields


def _with_non_finite_numbers(text: str) -> dict[str, object] | None:
    """Python's own JSON writer emits NaN and Infinity, which JSON does not have."""
    mended, count = re.subn(r"(?<=[:,\[]) ?(?:NaN|-?Infinity)(?=[,}\]])", "null", text)
    return _json_object(mended) if count else None
