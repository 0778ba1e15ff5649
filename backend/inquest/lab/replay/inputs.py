"""Reads the inputs that a log record holds: a request, payloads, named values and a command line."""

import ast
import contextlib
import json
import re
import shlex
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from inquest.domain.logs import LogRecord
from inquest.domain.masking import mask_json
from inquest.lab.replay.probe.clues import Request, is_credential
from inquest.lab.replay.probe.payloads import same_key

MAX_PAYLOAD_CHARACTERS = 20_000

_METHODS = "GET|POST|PUT|PATCH|DELETE"
_NAMED_REQUEST = re.compile(rf"\b({_METHODS}) (/[^\s\"']*)|Exception on (/\S*) \[({_METHODS})\]")
_ABOUT_THE_RECORD = re.compile(
    r"time|timestamp|ts|asctime|level(?:name|no)?|severity|logger(?:name)?|service|message|msg|module|lineno|func(?:name)?|"
    r"pid|process|thread(?:name)?|host(?:name)?|release|exc(?:info|eption)?|traceback|stack(?:trace)?|error|route|path|method|"
    r"status(?:code)?|httpmethod|(?:duration|elapsed|latency)(?:ms|s)?|client(?:ip)?|remoteaddr|(?:request|req|trace|span|correlation)id|body|eventid|platform|issue|environment|headers|query|useragent|env"
)
_TRACE_KEY = re.compile(r"(?:request|req|trace|correlation)id|rid")
_BRACKETED_ID = re.compile(r"\[(?:req[-_ ]?)?((?=[a-f-]*\d)(?=[\d-]*[a-f])[0-9a-f-]{8,36})\]")
_COMMAND = re.compile(
    r"(?i)(?:CMD \(|\b(?:running|command|cmd|argv|args|invoked(?: with)?|starting|exec\w*)[:= ]+)(.*?)\)?$"
)
_SPELT_OUT = re.compile(r"\b([a-z][a-z_]{2,})[ :]+#?((?=[\w.-]*\d)[\w.-]*\w)")
_CALL = re.compile(r"\bargs[=: ]+(?=[(\[])|\b\w+(?:\.\w+)+(?=\()")
_BODY_LABEL = re.compile(r"(?i)\b(?:body|payload|json|data)\W{1,4}$")


def trace_of(record: LogRecord) -> str | None:
    """The id that the records of one request or job share."""
    named = [str(value) for key, value in record.fields.items() if value and _TRACE_KEY.fullmatch(same_key(key))]
    bracketed = _BRACKETED_ID.search(record.raw.partition("\n")[0])
    return next((each for each in named if len(each) > 1), bracketed[1] if bracketed else None)


def request_of(record: LogRecord) -> Request | None:
    fields = record.fields
    envelope = fields.get("request") if isinstance(fields.get("request"), dict) else {}
    method, path = fields.get("method"), fields.get("path")
    if not (method and path) and (named := _NAMED_REQUEST.search(record.message.partition("\n")[0])):
        method, path = named[1] or named[4], named[2] or named[3]
    if not isinstance(path, str) or not re.fullmatch(_METHODS, str(method).upper()):
        return None
    with contextlib.suppress(ValueError):
        url = urlsplit(path)
        query = mask_json(dict(parse_qsl(url.query or str(envelope.get("query_string") or ""))))  # type: ignore[union-attr]
        is_clean = url.query and query == dict(parse_qsl(url.query))
        path = f"{url.path}?{url.query if is_clean else urlencode(query)}".rstrip("?")
        status = fields.get("status")
        route = fields.get("route")
        request = Request(str(method).upper(), path, status if isinstance(status, int) else None)
        request.route = route if isinstance(route, str) else None
        request.headers = _own_headers(fields.get("headers") or envelope.get("headers"))  # type: ignore[union-attr]
        return request if path.startswith("/") else None
    return None


def body_of(record: LogRecord) -> Any:
    envelope = record.fields.get("request")
    line = record.message.partition("\n")[0]
    labelled = [value for start, value in _embedded(line) if _BODY_LABEL.search(line[:start])]
    for written in (record.fields.get("body"), envelope.get("data") if isinstance(envelope, dict) else None, *labelled):
        body = next((value for _, value in _embedded(written)), None) if isinstance(written, str) else written
        if isinstance(body, dict | list) and len(str(body)) <= MAX_PAYLOAD_CHARACTERS:
            return mask_json(body)
    return None


def payloads_of(record: LogRecord) -> list[Any]:
    """The structured values in a record, wherever they stand."""
    line = record.message.partition("\n")[0]
    found = [body_of(record), _call_in(line)[1], *(value for _, value in _embedded(line))]
    for key, value in record.fields.items():
        if not _ABOUT_THE_RECORD.fullmatch(same_key(key)) and key not in (
            "request",
            "contexts",
            "sdk",
            "tags",
            "breadcrumbs",
        ):
            found += [part for _, part in _embedded(value)] if isinstance(value, str) else [value]
    payloads = [
        mask_json(each) for each in found if isinstance(each, dict | list) and len(str(each)) <= MAX_PAYLOAD_CHARACTERS
    ]
    return [each for index, each in enumerate(payloads) if each and each not in payloads[:index]]


def values_of(record: LogRecord) -> dict[str, Any]:
    """The program's own named values: its fields, its `key=value` pairs, and phrases such as `order 1042`."""
    line = record.message.partition("\n")[0]
    values: dict[str, Any] = (
        {} if request_of(record) else {f"{noun}_id": text for noun, text in _SPELT_OUT.findall(line)}
    )
    for scope in (record.fields, *(record.fields.get(key) for key in ("extra", "context", "attributes", "fields"))):
        for key, value in scope.items() if isinstance(scope, dict) else ():
            is_short = value is None or (isinstance(value, str | int | float) and len(str(value)) <= 200)
            is_alias = value == record.message or (key == "url" and "path" in record.fields)
            if is_short and not is_alias and not _ABOUT_THE_RECORD.fullmatch(same_key(key)):
                is_text = isinstance(value, str) and f"{key}=" in record.raw
                values[key] = _typed(value.rstrip(",;")) if is_text else value
    for start, whole in _embedded(line):
        values |= dict.fromkeys(re.findall(r"(\w+)=$", line[:start]), whole)
    masked: dict[str, Any] = mask_json(values)
    return masked


def arguments_of(record: LogRecord) -> list[Any]:
    """The positional arguments of a queued job, as in `args=(7, 'en')` or `jobs.send(7, 'en')`."""
    given = record.fields.get("args")
    logged = given if isinstance(given, list) else _call_in(record.message.partition("\n")[0])[0]
    masked: list[Any] = mask_json(logged or _call_in(f"args={given}")[0])
    return masked


def argv_of(record: LogRecord) -> list[str]:
    """The arguments of a logged command line, without the interpreter and the program."""
    line = record.message.partition("\n")[0]
    listed = [record.fields.get(key) for key in ("argv", "args", "sys.argv")] + [value for _, value in _embedded(line)]
    words = next(
        (each for each in listed if isinstance(each, list) and any(str(w).startswith("-") for w in each)), None
    )
    written = (
        record.fields.get("command") or record.fields.get("cmd") or ((match := _COMMAND.search(line)) and match[1])
    )
    if words is None and isinstance(written, str) and re.search(r" --?\w|\.py |python", written):
        with contextlib.suppress(ValueError):
            words = shlex.split(re.split(r" \d?>|\|", written.rpartition("&&")[2])[0])
    arguments = [str(word) for word in mask_json(words or [])]
    program = [i + (word == "-m") for i, word in enumerate(arguments[:4]) if word == "-m" or word.endswith(".py")]
    return arguments[program[0] + 1 :] if program else arguments


def _own_headers(logged: Any) -> dict[str, Any]:
    """Those that can change the answer. Production's credentials never reach a test."""
    pairs = (
        logged.items()
        if isinstance(logged, dict)
        else [p for p in logged if isinstance(p, list) and len(p) == 2]
        if isinstance(logged, list)
        else []
    )
    telling = re.compile(r"(?i)idempotency-key|accept-language|if-match|x-(?!forwarded|real|request|amzn|b3|envoy).+")
    return {
        name: mask_json(str(value)) for name, value in pairs if telling.fullmatch(str(name)) and not is_credential(name)
    }


def _typed(text: str) -> Any:
    known = {"None": None, "null": None, "True": True, "true": True, "False": False, "false": False}
    return known[text] if text in known else int(text) if re.fullmatch(r"-?[1-9]\d{0,17}|0", text) else text.strip("'")


def _embedded(text: str) -> Iterator[tuple[int, Any]]:
    """The JSON and Python literals in a text, each with its position."""
    end = 0
    for opening in list(re.finditer(r"[{\[]", text[:MAX_PAYLOAD_CHARACTERS]))[:20]:
        closings = [match.end() for match in re.finditer(r"[}\]]", text[:MAX_PAYLOAD_CHARACTERS])][::-1][:6]
        for closing in closings if opening.start() >= end else ():
            if (value := _literal(text[opening.start() : closing])) is not None:
                end = closing
                yield opening.start(), value
                break


def _call_in(line: str) -> tuple[list[Any], dict[str, Any]]:
    start = _CALL.search(line)
    rest = line[start.end() : start.end() + MAX_PAYLOAD_CHARACTERS] if start else ""
    for closing in list(re.finditer(r"[)\]]", rest))[:20]:
        with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            call = ast.parse(f"f({rest[1 : closing.start()]})", mode="eval").body
            if isinstance(call, ast.Call):
                named = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
                positional, keywords = json.loads(json.dumps([list(map(ast.literal_eval, call.args)), named]))
                return positional, keywords
    return [], {}


def _literal(text: str) -> Any:
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            value = json.loads(json.dumps(parse(text)))
            return value if isinstance(value, dict) or not all(isinstance(item, int) for item in value) else None
    return None
