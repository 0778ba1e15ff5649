"""Finds the other end of a failing call in an error's text."""

import re

from inquest.domain.logs import LogRecord

SOURCE_PLACE = re.compile(r"\.(?:py|js|ts|go|java|rb|rs|c|cc|cpp|php)(?::\d+)?$")
URL_HOST = re.compile(r"\b[a-z][a-z0-9+]*://(?:[^\s/@]*@)?(unix:/[\w./-]+|[\w.-]+(?::\d+)?)")
CALLEE = "callee"
"""The name under which a pattern's values count these hosts."""

_HOSTS = (
    re.compile(r"(?:(?:tcp|udp): lookup|ENOTFOUND|EAI_AGAIN|UnknownHostException:) ([a-z][\w.-]*\w)"),
    URL_HOST,
    re.compile(r":\d+->([\w.-]+:\d+)"),
    re.compile(
        r"(?i)\b(?:host(?:name)?|upstream|server|peer|endpoint)\b(?: at| name)?"
        r"[=: ]+[\"']?([\w-]+(?:[.-][\w-]+)+(?::\d+)?)"
    ),
    re.compile(r"(?<![\w./-])((?:[a-z][\w.-]*|(?:\d{1,3}\.){3}\d{1,3}):\d{2,5})\b"),
    re.compile(
        r"(?i)\b(?:to|from|at|for|lookup|resolve|calling|reach)\s+[\"']?((?:[a-z0-9][\w-]*\.)+[a-z]{2,})\b(?!\()"
    ),
)
_LINK_TO_A_MANUAL = re.compile(
    r"(?i)\b(?:see|visit|more info\w*|background on|documentation)\b[\w :,]{0,30}?https?://\S+"
)


def error_text(record: LogRecord) -> str:
    """The message and its errors, without the frames."""
    errors = [f"{s.error_type}: {s.message}" for s in (record.stack, *record.stack.causes)] if record.stack else []
    details = [str(value) for key, value in record.fields.items() if re.search("err|exc|reason|cause", key)]
    return "\n".join([record.message.partition("\n")[0], *errors, *(d for d in details if "\n" not in d)])[:2000]


def host_named_in(text: str) -> str | None:
    text = _LINK_TO_A_MANUAL.sub("", text)
    return next((host for pattern in _HOSTS for host in pattern.findall(text) if not SOURCE_PLACE.search(host)), None)
