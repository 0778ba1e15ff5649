"""Parses lines of free text, whose header is inferred: a time, a level, a service and the usual clutter."""

import re
from functools import lru_cache

from inquest.domain.logs import Level
from inquest.sources.logs.clock import STAMP
from inquest.sources.logs.entry import LEVEL_WORDS, SYSLOG_LEVELS, Entry
from inquest.sources.logs.fields import request_of_text
from inquest.sources.logs.requests import request_in
from inquest.sources.times import MONTH

_WORDS = sorted((word for word in LEVEL_WORDS if len(word) > 1 and word not in ("fail", "success")), key=len)[::-1]
_UPPER = "|".join(word.upper() for word in [*_WORDS, "success"])
_ANY_CASE = "|".join(_WORDS)
_BRACKETS = r"\[(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+\]"
_NAME = r"[a-z][\w-]*+"
_STAMPED = re.compile(rf"\[?({STAMP})\]?")
_STAMP_LATER = re.compile(rf"((?:[^\s]{{1,60}} +){{1,6}}?)\[?({STAMP})\]?(?=[\s:,|]|$)")
_SYSLOG = re.compile(
    rf"(?:<(\d{{1,3}})>)?({MONTH} [ \d]?\d \d\d:\d\d:\d\d|\d{{4}}-\d\d-\d\dT[\d:.]++[+-][\d:]++) "
    rf"(?!(?:{_UPPER}|{_ANY_CASE}) )(\w[\w.-]*+) (?!(?:{_UPPER}):)([\w./-]++)(?:\([\w-]+\))?(?:\[\d+\])?:(?: |$)"
)
_SYSLOG_5424 = re.compile(rf"<(\d{{1,3}})>1 (\S+) (\S+) (\S+) \S+ \S+ (?:-|(?:{_BRACKETS})+) ?")
_ACCESS = re.compile(r'(?:\S+:\d+ )?([\w.:-]++)(?:, \S+)* \S++ \S++ \[(\d\d/\w{3}/\d{4}[: ][^\]]++)\] (?=")')
_KLOG = re.compile(r"([IWEF])(\d{4} \d\d:\d\d:\d\d\.\d+) +\d+ \S+\] ")
_LEVEL = re.compile(
    # What may stand before the level: bracketed threads, process ids, and up to four names.
    rf"(?:[\s|:,-]*+(?:(?P<level>(?:{_UPPER})\b(?![.=-]\w)|(?<=\d )[VDIWEF](?= \S+ *:))(?:/[\w-]+\])?"
    rf"|\w++\.(?P<channelled>{_UPPER})(?=: )"
    rf"|[\[<](?:\w+:)?(?P<bracketed>(?i:{_ANY_CASE})) *[\]>]"
    rf"|(?P<lower>(?i:{_ANY_CASE}))(?=:|\t| +[|\[-]|  )))"
)
_CLUTTER = re.compile(rf"[\s|:,-]*+(?:{_BRACKETS}|\(\S+\)|[^\s|:\[]++)")
_LOWER_LEVEL = re.compile(r" +(?P<lower>debug|info|warn|warning|error|fatal) ")
# A possessive repeat around capturing groups makes Python's `re` raise SystemError.
_AFTER_LEVEL = re.compile(
    rf"(?:[\s|-]*+(?:\[(?P<service>{_NAME})\]|{_BRACKETS}(?=[\s:])|\d++(?:#\d+:| ---)|in \w+:"
    rf"|:[\w.]++:|(?P<named>{_NAME})(?::(?= )| +[-|](?= ))|[A-Za-z_][\w$]*+(?:[.:][\w$<>]++)++(?= *:| +[-|\[]))"
    r"){0,5}[\s|:-]*+"
)
_SERVICE = re.compile(rf"(?:^|[\s|\[])({_NAME})(?=[\s|\]:]|$)")
_NOT_A_SERVICE = re.compile(
    r"main|root|std(?:out|err)|.*(?:thread|exec|pool-).*|re?q[-_].*|.*\d{3}.*|.*\d[a-f]+\d.*"
    r"|.*(?:consumer|listener|schedul\w+|task|epoll|nio|parallel)-\d+"
)
_MAX_ITEMS_BEFORE_LEVEL = 5


def parse_text(line: str) -> Entry:
    """The entry of a record's first line."""
    line = line.replace("\N{NO-BREAK SPACE}", " ")
    stamped = _STAMPED.match(line)
    if not stamped:
        return _without_leading_stamp(line)
    if (line[3:4] == " " or line[10:11] == "T") and (syslog := _SYSLOG.match(line)):
        return _syslog(syslog)
    return _with_header(stamped[1], line, stamped.end())


def syslog_message(line: str) -> tuple[str, str] | None:
    """The sender and the message of a syslog line."""
    found = _SYSLOG.match(line) or _SYSLOG_5424.match(line)
    return (found[4], line[found.end() :]) if found else None


def starts_with_stamp(line: str) -> bool:
    return bool(_STAMPED.match(line))


def _without_leading_stamp(line: str) -> Entry:
    if access := _ACCESS.match(line):
        message = line[access.end() :]
        request = request_in(message, access[1])
        return Entry(access[2], "error" if request and (request.status or 0) >= 500 else "info", None, message, request)
    if line[:1] == "<" and (syslog := _SYSLOG.match(line) or _SYSLOG_5424.match(line)):
        return _syslog(syslog)
    if klog := _KLOG.match(line):
        return Entry(klog[2], LEVEL_WORDS[klog[1].lower()], None, line[klog.end() :])
    later = _STAMP_LATER.match(line)
    if later and not _reads_as_prose(later[1]):
        entry = _with_header(later[2], line, later.end())
        level, service, _ = _header(later[1] + " ", 0)
        entry.level, entry.service = level or entry.level, service or entry.service
        return entry
    return _with_header(None, line, 0)


def _reads_as_prose(prefix: str) -> bool:
    words = prefix.split()
    return len(words) > 1 and words[-1].isalpha() and words[-1].islower()


def _syslog(header: re.Match[str]) -> Entry:
    priority, stamp, host, service = header.groups()
    message = header.string[header.end() :]
    inner = _STAMPED.match(message)
    entry = _with_header(stamp, message, inner.end() if inner else 0, items=_MAX_ITEMS_BEFORE_LEVEL if inner else 0)
    entry.level = entry.level or (SYSLOG_LEVELS[int(priority) % 8] if priority else None)
    entry.service, entry.fields = service, {"host": host}
    return entry


def _with_header(stamp: str | None, line: str, start: int, items: int = _MAX_ITEMS_BEFORE_LEVEL) -> Entry:
    level, service, start = _header(line, start, items if stamp else 1)
    message = line[start:]
    request = request_of_text(message)
    if level is None and request and request.upstream and (request.status or 0) >= 500:
        level = "error"
    return Entry(stamp, level, service, message, request)


def _header(line: str, start: int, items: int = _MAX_ITEMS_BEFORE_LEVEL) -> tuple[Level | None, str | None, int]:
    """The level, the service, and where the message begins."""
    position = start
    found = _LEVEL.match(line, start) or _LOWER_LEVEL.match(line, start)
    while not found and items and (item := _CLUTTER.match(line, position)):
        position, items = item.end(), items - 1
        found = _LEVEL.match(line, position)
    if not found or (found.lastgroup == "lower" and position > start and line[found.end()] == ":"):
        return None, None, len(line) - len(line[start:].lstrip(" \t|:-"))
    rest = _AFTER_LEVEL.match(line, found.end())
    assert rest is not None
    named = _SERVICE.findall(line[start:position]) if position > start else None
    service = _as_service(named[-1] if named else rest["service"] or rest["named"])
    return (
        LEVEL_WORDS[found[found.lastindex or 0].lower()],
        service,
        rest.end() if rest.end() < len(line) else found.end(),
    )


@lru_cache(maxsize=4096)
def _as_service(name: str | None) -> str | None:
    return None if name is None or _NOT_A_SERVICE.fullmatch(name) else name
