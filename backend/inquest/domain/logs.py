"""Log records, and what a survey finds in them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from inquest.domain.base import Model
from inquest.domain.incident import Coverage

Level = Literal["debug", "info", "warning", "error", "critical"]
Role = Literal["upstream", "host", "sender"]


class Frame(Model):
    path: str
    """As deployed; `inquest.analysis.paths` maps it onto the repository."""
    line: int | None = None
    function: str = ""
    code: str = ""
    variables: dict[str, Any] = {}


class StackTrace(Model):
    language: str = "python"
    error_type: str
    message: str = ""
    frames: list[Frame] = []
    """Outermost first."""
    causes: list["StackTrace"] = []


@dataclass(slots=True)
class LogRecord:
    """One record from a file or a live source.

    `fields` holds the record's own keys, plus these where they are known: method, path (with its query), route,
    status, duration_ms, client, trace_id, host, release, body.
    """

    source: str
    line: int
    message: str
    raw: str = ""
    time: datetime | None = None
    level: Level | None = None
    service: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    stack: StackTrace | None = None
    template: str = ""


class Concentration(Model):
    """A field's value that nearly all the records of some trouble have, and that most others lack."""

    role: Role
    field: str
    value: str
    share: float
    usual_share: float


class LogPattern(Model):
    id: str
    template: str
    level: Level | None = None
    service: str | None = None
    novelty: Literal["new", "surging", "chronic", "vanished"] = "chronic"
    before: int = 0
    after: int = 0
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    example: LogRecord
    """The first record after the onset, or else the first."""
    values: dict[str, dict[str, int]] = {}
    """The commonest values after the onset, with counts, of each field or variable part of the template."""
    concentration: Concentration | None = None
    quote: str = ""
    """The line of the survey's output that shows this pattern."""


class TrafficShift(Model):
    """A change in requests that shows without any error line."""

    kind: Literal["errors", "slowdown", "flood", "drop"]
    route: str | None = None
    client: str | None = None
    status: int | None = None
    service: str | None = None
    before: float = 0
    after: float = 0
    unit: str = ""
    first_seen: datetime | None = None
    example: LogRecord | None = None
    concentration: Concentration | None = None
    quote: str = ""


class Precursor(Model):
    """A line that is no complaint, and was unusual around the onset."""

    kind: Literal["job", "outsized"]
    what: str
    example: LogRecord
    count: int = 1
    sender: str | None = None
    quote: str = ""


class Climb(Model):
    """A figure in the logs that grew steadily."""

    resource: str
    owner: str | None = None
    what: str
    quote: str = ""


class Release(Model):
    """A version, tag or SHA that the logs name, and when they name it."""

    name: str
    service: str | None = None
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    quote: str = ""


class Series(Model):
    name: str
    unit: str = ""
    points: list[tuple[datetime, float]] = []


class LogSurvey(Model):
    coverage: list[Coverage] = []
    assumptions: list[str] = []
    onset: datetime | None = None
    has_baseline: bool = False
    """False when the logs begin after the trouble did, so that nothing can be told to be new."""
    patterns: list[LogPattern] = []
    """The notable ones, most telling first: those new, surging or vanished, and chronic warnings and errors."""
    traffic: list[TrafficShift] = []
    precursors: list[Precursor] = []
    climbs: list[Climb] = []
    releases: list[Release] = []
    error_rate: Series | None = None
