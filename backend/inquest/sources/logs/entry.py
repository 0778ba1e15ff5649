"""What every format's parser makes of one record."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from inquest.domain.logs import Level, LogRecord, StackTrace

LEVELS: tuple[Level, ...] = ("debug", "info", "warning", "error", "critical")
_SPELLINGS = (
    "debug trace verbose fine finer finest dbg dbug trc trce vrb debu d v",
    "info information informational notice log inf success i",
    "warning warn wrn w",
    "error err eror erro severe fail e",
    "critical crit fatal panic alert emerg emergency ftl fata f",
)
LEVEL_WORDS = {word: level for level, words in zip(LEVELS, _SPELLINGS, strict=True) for word in words.split()}
SYSLOG_LEVELS: tuple[Level, ...] = ("critical", "critical", "critical", "error", "warning", "info", "info", "debug")


class Request(NamedTuple):
    method: str | None
    path: str | None
    status: int | None
    duration_ms: float | None
    client: str | None
    upstream: str | None = None


@dataclass(slots=True)
class Entry:
    """Made for every record of a file, so it holds only what is cheap to find."""

    stamp: Any
    """The time as written: text, an epoch or None."""
    level: Level | None
    service: str | None
    message: str
    request: Request | None = None
    fields: dict[str, Any] | None = None
    stack: StackTrace | None = None
    release: str | None = None
    error: str | None = None
    """An error given beside the message, which tells records with one generic message apart."""

    def to_record(self, source: str, line: int, raw: str, time: datetime | None, fields: dict[str, Any]) -> LogRecord:
        return LogRecord(source, line, self.message, raw, time, self.level, self.service, fields, self.stack)


def level_named(value: object) -> Level | None:
    """A level from a word, a syslog priority (0 to 7) or a pino level (10 to 60)."""
    word = str(value).strip().lower()
    if not word.isdecimal() or len(word) > 2:
        return LEVEL_WORDS.get(word)
    number = int(word)
    return SYSLOG_LEVELS[number] if number < 8 else LEVELS[min(max(number // 10 - 2, 0), 4)]
