"""What is asked of a live source, and what it gives."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Generic, TypeVar

from inquest.domain.incident import Gap
from inquest.settings.live import Endpoint
from inquest.sources.http import HttpSource

Item = TypeVar("Item")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    """Exclusive."""

    def split(self, parts: int) -> list["Period"]:
        """Cut on whole seconds, so that no service's rounding loses or repeats a record."""
        step = timedelta(seconds=(self.end - self.start).total_seconds() // parts)
        edges = [self.start + step * index for index in range(parts if step else 1)]
        return [Period(start, end) for start, end in pairwise([*edges, self.end])]

    def __str__(self) -> str:
        return f"from {iso(self.start)} to {iso(self.end)}"


@dataclass
class Reading(Generic[Item]):
    """What one source gave."""

    source: str
    how_to_see: str
    """Names the source, the query and the period."""
    items: list[Item]


@dataclass
class Readings(Generic[Item]):
    """What all sources of one kind gave. A source that failed, was empty or was cut short has a gap."""

    readings: list[Reading[Item]] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)


def connect(name: str, endpoint: Endpoint, attempts: int = 3) -> HttpSource:
    headers = {**endpoint.headers, **endpoint.credentials()}
    return HttpSource(
        name, endpoint.url, headers, timeout=endpoint.timeout, attempts=attempts, ca_file=endpoint.ca_file
    )


def iso(time: datetime) -> str:
    return time.astimezone(UTC).isoformat().replace("+00:00", "Z")


def from_iso(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def nanoseconds(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(microseconds=1) * 1000


def milliseconds(time: datetime) -> int:
    return nanoseconds(time) // 1_000_000


def from_nanoseconds(count: int | str) -> datetime:
    return _EPOCH + timedelta(microseconds=int(count) // 1000)
