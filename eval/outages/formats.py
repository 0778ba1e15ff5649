"""One log record, as different systems write it."""

import json
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

Fields = dict[str, Any]
Format = Callable[[datetime, str, str, Fields], str]
"""Takes the time, the level in lower case, the message and the fields."""


def iso(at: datetime) -> str:
    return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _pairs(fields: Fields) -> str:
    return "".join(f" {key}={json.dumps(value) if ' ' in str(value) else value}" for key, value in fields.items())


def logfmt(at: datetime, level: str, message: str, fields: Fields) -> str:
    return f"ts={iso(at)} level={level}{_pairs({'msg': message, **fields})}"


def zap(at: datetime, level: str, message: str, fields: Fields) -> str:
    return json.dumps({"level": level, "ts": at.timestamp(), "msg": message, **fields})


def pino(at: datetime, level: str, message: str, fields: Fields) -> str:
    number = {"info": 30, "warn": 40, "error": 50}[level]
    return json.dumps({"level": number, "time": int(at.timestamp() * 1000), "pid": 1, **fields, "msg": message})


def ecs(at: datetime, level: str, message: str, fields: Fields) -> str:
    return json.dumps({"@timestamp": iso(at), "log.level": level, "message": message, **fields})


def python(at: datetime, level: str, message: str, fields: Fields) -> str:
    name = {"warn": "WARNING"}.get(level, level.upper())
    return f"{at:%Y-%m-%d %H:%M:%S},{at.microsecond // 1000:03} {name} [app] {message}{_pairs(fields)}"


def spring(at: datetime, level: str, message: str, fields: Fields) -> str:
    thread = f"nio-8080-exec-{at.microsecond % 9 + 1}"
    return f"{iso(at)} {level.upper():>5} 1 --- [{thread}] c.example.web.RequestHandler : {message}{_pairs(fields)}"


def postgres(at: datetime, level: str, message: str, fields: Fields) -> str:
    name = {"info": "LOG"}.get(level, level.upper())
    return f"{at:%Y-%m-%d %H:%M:%S}.{at.microsecond // 1000:03} UTC [{4000 + at.microsecond % 900}] {name}:  {message}"


def syslog(at: datetime, level: str, message: str, fields: Fields) -> str:
    return f"{at:%b %d %H:%M:%S} {fields['host']} {fields['program']}: {message}"


def journald(at: datetime, level: str, message: str, fields: Fields) -> str:
    return json.dumps(
        {
            "__REALTIME_TIMESTAMP": str(int(at.timestamp() * 1e6)),
            "PRIORITY": {"info": "6", "warn": "4", "error": "3"}[level],
            "_HOSTNAME": "app-1",
            "SYSLOG_IDENTIFIER": fields.get("program", "app"),
            "MESSAGE": message + _pairs({key: value for key, value in fields.items() if key != "program"}),
        }
    )


def access(at: datetime, level: str, message: str, fields: Fields) -> str:
    request = f'"{fields["method"]} {fields["path"]} HTTP/1.1" {fields["status"]} {200 + at.microsecond % 4000}'
    agent = fields.get("agent", "Mozilla/5.0 (X11; Linux x86_64)")
    seconds = fields["duration_ms"] / 1000
    return f'{fields["client"]} - - [{at:%d/%b/%Y:%H:%M:%S %z}] {request} "-" "{agent}" {seconds:.3f}'


def nginx_error(at: datetime, level: str, message: str, fields: Fields) -> str:
    return f"{at:%Y/%m/%d %H:%M:%S} [{level}] 811#811: *{at.microsecond} {message}"


def cri(inner: Format) -> Format:
    return lambda at, *record: "\n".join(f"{iso(at)} stdout F {line}" for line in inner(at, *record).splitlines())


def docker(inner: Format) -> Format:
    return lambda at, *record: "\n".join(
        json.dumps({"log": f"{line}\n", "stream": "stderr", "time": iso(at)})
        for line in inner(at, *record).splitlines()
    )


def shifted(inner: Format, hours: int) -> Format:
    """The clock of a host that keeps local time."""
    return lambda at, *record: inner(at + timedelta(hours=hours), *record)
