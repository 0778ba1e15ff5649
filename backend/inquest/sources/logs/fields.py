"""Parses structured records (JSON, logfmt, CSV rows) by the names that their fields usually have."""

import contextlib
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from inquest.domain.logs import Level, StackTrace
from inquest.sources.logs.entry import Entry, Request, level_named
from inquest.sources.logs.requests import milliseconds, request_in, route_of, timed_work_in
from inquest.sources.logs.sentry import sentry_stack
from inquest.sources.logs.stacks import parse_stack

# Best name first; names are compared in lower case and without punctuation.
_NAMES = {
    "time": "timestamp time ts t datetime asctime timeunixnano realtimetimestamp eventtime timegenerated timeiso8601 "
    "timelocal timemillis recordtimetimestamp instantepochsecond timestamputc timeutc logtime loggedat date created "
    "createdat starttime startutc observedtimeunixnano tdate",
    "level": "level levelname severitytext severity loglevel lvl recordlevelname l priority status s",
    "service": "service servicename app application appname resourcelabelsservicename kuberneteslabelsapp "
    "kubernetescontainername resourcelabelscontainername containername container syslogidentifier systemdunit svc "
    "program component",
    "message": "message msg recordmessage textpayload jsonpayloadmessage fieldsmessage event log m mt text content "
    "line logmessage description body",
    "stack": "excinfo exception traceback stacktrace stack exctext exceptionstacktrace errorstacktrace errorstack "
    "errstack exceptiontraceback errortraceback exc x text error err",
    "error": "error err errormessage errmessage exceptionmessage exception",
    "method": "method httpmethod requestmethod httprequestmethod reqmethod httprequestrequestmethod verb",
    "path": "path url uri requesturi httptarget httppath urlpath httpurl requestpath requesturl requrl reqpath "
    "httprequestrequesturl urloriginal route httproute endpoint",
    "query": "query querystring urlquery httpquery requestquery",
    "request": "request requestline",
    "route": "route httproute",
    "status": "statuscode httpstatus httpstatuscode httpresponsestatuscode responsestatus resstatuscode responsecode "
    "responsestatuscode httprequeststatus downstreamstatus status",
    "duration": "durationms latencyms elapsedms responsetimems tookms timems requesttimems durms durations "
    "durationseconds latencys latencyseconds elapseds elapsedseconds durationus durationns eventduration requesttime "
    "responsetime httprequestlatency duration latency elapsed took",
    "client": "clientip client remoteaddr remoteip ip clientaddress clientaddr sourceip srcip httpclientip "
    "httprequestremoteip reqremoteaddress remoteaddress requestremoteip clienthost xforwardedfor",
    "trace_id": "traceid ddtraceid oteltraceid trace",
    "host": "host hostname pod podname kubernetespodname k8spodname node instance",
    "release": "release gitsha gitcommit commit commitsha revision sha serviceversion appversion version "
    "imagetag build",
    "body": "requestbody reqbody httprequestbody httprequestbodycontent body payload requestjson",
}
_UNITS = (
    (re.compile(r".*ms|responsetime"), "ms"),
    (re.compile(r".*us"), "us"),
    (re.compile(r"durationns|eventduration"), "ns"),
    (re.compile(r".*s|requesttime"), "s"),
)
_PAIR = re.compile(r'(?<![\w.@-])-{0,2}([A-Za-z_@][\w.@-]*+)=(?:"((?:[^"\\]++|\\.)*+)"|([^\s"]*+))')
_MEASURED = re.compile(r"(?:status|duration|latency|elapsed|took)\w*=\d")
_ESCAPE = re.compile(r"\\(.)")
_TRACE_ID = re.compile(r"(?i)trace[_ -]?id[:=] ?([0-9a-f]{16,32})\b")
_PORT = re.compile(r"(?<=\d):\d+$|,.*")
_MAX_FLATTENED_DEPTH = 4


@dataclass(frozen=True, slots=True)
class Layout:
    """Which key plays which role, for records with one set of keys."""

    keys: dict[str, str]
    basics: tuple[str, ...]
    """The keys of the time, level, service, message and release; empty where there is none."""
    duration_unit: str
    """Empty if the key names none."""
    has_request: bool
    has_error: bool


@lru_cache(maxsize=4096)
def layout_of(keys: tuple[str, ...]) -> Layout:
    plain = {re.sub(r"[\W_]", "", key.lower()): key for key in reversed(keys) if key != "@version"}
    names = {role: next(filter(plain.__contains__, usual.split()), "") for role, usual in _NAMES.items()}
    roles = {role: plain[name] for role, name in names.items() if name}
    if roles.get("body") == roles.get("message"):
        roles.pop("body", None)
    if names["time"] == "time" and "date" in plain:
        roles["date"] = plain["date"]
    return Layout(
        roles,
        tuple(roles.get(role, "") for role in ("time", "level", "service", "message", "release")),
        next((unit for pattern, unit in _UNITS if pattern.fullmatch(names["duration"])), ""),
        has_request=not roles.keys().isdisjoint(("path", "request", "status", "duration")),
        has_error="stack" in roles or "error" in roles,
    )


def parse_fields(fields: dict[str, Any]) -> Entry:
    flat = _flattened(fields) if dict in map(type, fields.values()) else fields
    layout = layout_of(tuple(flat))
    stamp, level, service, message, release = map(flat.get, layout.basics)
    if "date" in layout.keys and len(str(stamp)) < 19:
        stamp = f"{flat[layout.keys['date']]} {stamp}"
    if type(message) is not str:
        message = "" if message is None else str(message)
    entry = Entry(stamp, _level(str(level)), str(service) if service else None, message, None, fields)
    if release:
        entry.release = str(release)
    if layout.has_request:
        entry.request = _request(flat, layout, message)
    else:
        entry.request = request_in(message) or timed_work_in(message)
    if layout.has_error:
        _add_error(entry, flat, layout)
    if "exception.values" in flat:
        _add_sentry_error(entry, flat)
    if not entry.message:
        entry.message = _stand_in_message(entry, flat, layout)
    return entry


def parse_pairs(text: str) -> dict[str, str]:
    """The `key=value` pairs of a line."""
    return {
        key: bare or (_ESCAPE.sub(_unescaped, quoted) if "\\" in quoted else quoted)
        for key, quoted, bare in _PAIR.findall(text)
    }


def request_of_text(message: str) -> Request | None:
    """The request that a line of free text describes: as in an access log, in `key=value` pairs or in words."""
    written = request_in(message) if "/" in message else None
    if written or "=" not in message or not _MEASURED.search(message):
        return written or timed_work_in(message)
    pairs = parse_pairs(message)
    request = _request(pairs, layout_of(tuple(pairs)), "")
    return request if request and (request.path or request.duration_ms is not None) else None


def all_fields(entry: Entry, raw: str) -> dict[str, Any]:
    """The record's own fields and those of its message, with the well-known ones under their common names."""
    fields = parse_pairs(entry.message.partition("\n")[0]) | (entry.fields or {})
    flat = _flattened(fields)
    layout = layout_of(tuple(flat))
    known = {role: flat[key] for role, key in layout.keys.items() if role in ("trace_id", "host", "release", "client")}
    if key := layout.keys.get("body"):
        known["body"] = flat[key]
    elif bodies := [value for key, value in _nested_objects(fields) if layout_of((key, "msg")).keys.get("body")]:
        known["body"] = bodies[0]
    if "trace_id" not in known and (trace := _TRACE_ID.search(raw)):
        known["trace_id"] = trace[1]
    if request := entry.request:
        known |= {name: value for name, value in request._asdict().items() if value is not None}
        if request.path:
            query = flat.get(layout.keys.get("query", ""))
            if query and isinstance(query, str) and "?" not in request.path:
                known["path"] = f"{request.path}?{query.lstrip('?')}"
            known["route"] = flat.get(layout.keys.get("route", "")) or route_of(request.path)
    return fields | known


def _unescaped(escape: re.Match[str]) -> str:
    return {"n": "\n", "t": "\t"}.get(escape[1], escape[1])


@lru_cache(maxsize=256)
def _level(word: str) -> Level | None:
    return level_named(word)


def _flattened(fields: dict[str, Any], prefix: str = "", depth: int = 1) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        if type(value) is dict and depth < _MAX_FLATTENED_DEPTH:
            # These only hold the program's own fields, which are named as they would be at the top.
            is_envelope = key in ("extra", "attributes", "fields", "context", "_source")
            flat = _flattened(value, prefix if is_envelope else f"{prefix}{key}.", depth + 1) | flat
        else:
            flat[prefix + key] = value
    return flat


def _nested_objects(fields: dict[str, Any]) -> list[tuple[str, Any]]:
    outer = [(key, value) for key, value in fields.items() if isinstance(value, dict)]
    inner = [(key, name, value) for key, parent in outer for name, value in parent.items() if isinstance(value, dict)]
    return outer + [(name if key in ("extra", "context") else f"{key}.{name}", value) for key, name, value in inner]


def _request(flat: dict[str, Any], layout: Layout, message: str) -> Request | None:
    roles = ("method", "path", "status", "duration", "client", "request")
    method, path, status, duration, client, line = [flat.get(layout.keys.get(role, "")) for role in roles]
    status = str(status)
    code = int(status) if len(status) == 3 and status.isdecimal() and "100" <= status < "600" else None
    duration = milliseconds(duration, layout.duration_unit or _implied_unit(duration, flat))
    client = (_PORT.sub("", client) if client.count(":") < 2 else client) if client and type(client) is str else None
    if type(path) is not str or not path:
        written = request_in(str(line or message))
        method, path = written[:2] if written else (method, None)
        if written:
            code, client = code or written.status, client or written.client
            duration = written.duration_ms if duration is None else duration
    if code is None and duration is None and not (path and method):
        return None
    return Request(str(method) if method else None, path, code, duration, client)


def _implied_unit(duration: object, flat: dict[str, Any]) -> str:
    """Go's zap, which Caddy uses too, writes times and durations in seconds; Traefik writes nanoseconds."""
    if type(duration) is float and type(flat.get("ts")) is float and ("caller" in flat or "logger" in flat):
        return "s"
    return "ns" if "DownstreamStatus" in flat else "ms"


def _add_error(entry: Entry, flat: dict[str, Any], layout: Layout) -> None:
    written = flat.get(layout.keys.get("stack", ""))
    if isinstance(written, list):
        written = "\n".join(str(line).rstrip("\n") for line in written)
    if isinstance(written, str) and "\n" in written:
        entry.stack = _stack(written, flat)
    error = flat.get(layout.keys.get("error", ""))
    if error and isinstance(error, str):
        entry.error = error


def _add_sentry_error(entry: Entry, flat: dict[str, Any]) -> None:
    # Another program's field of this name may hold anything.
    with contextlib.suppress(AttributeError, TypeError, ValueError):
        entry.stack = sentry_stack(flat["exception.values"], flat.get("platform") or "python")
    if entry.stack:
        entry.level = entry.level or "error"
        entry.message = entry.message or f"{entry.stack.error_type}: {entry.stack.message}"


def _stack(written: str, flat: dict[str, Any]) -> StackTrace | None:
    """Some loggers write the frames alone, and the error's type and message in fields of their own."""
    if stack := parse_stack(written):
        return stack
    named = {re.sub(r"^(?:error|err|exception|exc)[._]", "", key): value for key, value in flat.items()}
    error_type = named.get("type") or named.get("kind")
    return parse_stack(f"{written.rstrip()}\n{error_type}: {named.get('message', '')}") if error_type else None


def _stand_in_message(entry: Entry, flat: dict[str, Any], layout: Layout) -> str:
    if entry.request and entry.request.path:
        return " ".join(str(part) for part in entry.request[:3] if part)
    return " ".join(f"{key}={value}" for key, value in flat.items() if key not in layout.basics)
