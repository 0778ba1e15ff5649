"""Finds the request that a record describes: method, path, status, duration and client."""

import math
import re
from functools import lru_cache

from inquest.sources.logs.entry import Request
from inquest.sources.logs.proxies import answer_in

_METHOD = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_UNIT = r"ms|s|us|µs|ns|secs?|seconds?|millis(?:econds)?"
_REQUEST = re.compile(
    rf'({_METHOD}) +"?((?:/|https?://)[^\s"]*+)(?: HTTP/[\d.]+)?"?'
    r"(?:(?:[ ,:=>(-]|status(?:_code)?|returned|responded|completed|with|HTTP)++([1-5]\d\d)\b(?! ?ms|\.\d))?"
)
_DURATION = re.compile(
    rf"(?:time|duration|latency|elapsed|took|\brt)(?:_({_UNIT}))?[=:] ?\"?(\d+(?:\.\d+)?) ?({_UNIT})?\b"
    rf"|[ (=](\d+(?:\.\d+)?) ?({_UNIT})\b"
)
_TIMED = re.compile(
    r"(?i)\b(?:(?:took|duration|elapsed|latency):?"
    r"|(?:completed|finished|done|processed|handled|served|executed|succeeded)\b"
    r"(?: (?P<status>[1-5]\d\d)(?-i:(?: [A-Z][A-Za-z]+)+)|.{0,120}?) in)"
    rf" (?P<duration>\d+(?:\.\d+)? ?(?:{_UNIT}))\b"
)
_TIMED_BY = re.compile(rf" \d[\d.]*+ ?(?:{_UNIT})\b")
_TRAILING_NUMBER = re.compile(r'" (\d+\.\d+|\d+$)')
_QUANTITY = re.compile(rf"(?:(\d+)m(?=\d))?(\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?) ?({_UNIT})?")
_THOUSANDS = re.compile(r"(?<=\d)(?:\s(?=\d{3})|,(?=[\d,]{3,}\.)|\.(?=[\d.]{3,},))")
_STATUS = re.compile(r"status(?:_code)?[=:] ?([1-5]\d\d)\b")
_ADDRESS = re.compile(r"(?<![\w./])\d{1,3}(?:\.\d{1,3}){3}\b")
_IDENTIFIER = re.compile(r"/(?!v\d{1,2}(?:/|$))[^/\d@]*+[\d@][^/]*")
_MILLISECONDS = {"ms": 1, "millis": 1, "milliseconds": 1, "us": 1e-3, "µs": 1e-3, "micros": 1e-3, "ns": 1e-6}


def request_in(text: str, client: str | None = None) -> Request | None:
    found = _REQUEST.search(text, 0, 4000)
    if not found:
        return None
    method, path, status = found.groups()
    tail = text[found.end() : found.end() + 1000]
    answer = answer_in(text)
    if client is None and (address := _ADDRESS.search(text, 0, found.start()) or _ADDRESS.search(tail)):
        client = None if answer and f"{address[0]}:" in (answer.upstream or "") else address[0]
    if answer:
        return Request(method, path, answer.status, milliseconds(answer.duration, answer.unit), client, answer.upstream)
    if status is None and (labelled := _STATUS.search(tail)):
        status = labelled[1]
    return Request(method, path, int(status) if status else None, _duration_in(tail), client)


def timed_work_in(text: str) -> Request | None:
    """Work whose duration is told in words, such as `query took 1.2s` or Rails's `Completed 200 OK in 9ms`."""
    found = _TIMED.search(text, 0, 300) if _TIMED_BY.search(text, 0, 300) else None
    if not found:
        return None
    return Request(None, None, int(found["status"] or 0) or None, milliseconds(found["duration"], "ms"), None)


@lru_cache(maxsize=50_000)
def route_of(path: str) -> str:
    """The path without its query, and with `{id}` for each segment that looks like one."""
    path = path.partition("?")[0][:200]
    if "://" in path:
        host, _, rest = path.partition("://")[2].partition("/")
        return host + _IDENTIFIER.sub("/{id}", f"/{rest}")
    return _IDENTIFIER.sub("/{id}", path)


def milliseconds(value: object, unit: str) -> float | None:
    """A duration from a number in `unit`, or from text that may name its own, as Go's `1m30s` does."""
    if isinstance(value, str) and (
        quantity := _QUANTITY.fullmatch(value) or _QUANTITY.fullmatch(_THOUSANDS.sub("", value.strip()[:40]))
    ):
        minutes, number, named = quantity.groups()
        value, unit = 60 * float(minutes or 0) + float(number.replace(",", ".")), named or unit
    if not isinstance(value, (int, float)) or not math.isfinite(value):
        return None
    return value * _MILLISECONDS.get(unit, 1000)


def _duration_in(tail: str) -> float | None:
    # Access logs put the duration after the quoted user agent, which is long and holds none.
    quoted = tail.rfind('" ')
    if quoted >= 0 and (bare := _TRAILING_NUMBER.match(tail, quoted)):
        # nginx writes seconds with a fraction; Apache writes whole microseconds.
        return float(bare[1]) * (1000 if "." in bare[1] else 1e-3)
    found = None if tail.endswith('"') and "=" not in tail else _DURATION.search(tail)
    if not found:
        return None
    number = found[2] or found[4]
    unit = found[1] or found[3] or found[5] or ("s" if "." in number else "ms")
    return float(number) * _MILLISECONDS.get(unit, 1000)
