"""A conversation about operational data."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from inquest.domain.base import Model

Cell = bool | int | float | str | None
Rank = Literal["highest", "lowest", "best", "worst"]
Function = Literal["average", "total", "median", "maximum", "minimum", "p90", "p95", "p99", "distinct"]


class Chart(Model):
    """Which two columns of a query's rows are worth drawing."""

    kind: Literal["line", "bar"]
    x: str
    y: str
    percent_factor: int | None = None
    """What `y` is multiplied by to give a percentage, if it is a share."""


class Query(Model):
    title: str
    sql: str
    columns: list[str]
    rows: list[dict[str, Cell]]
    is_cut: bool = False
    chart: Chart | None = None


class Period(Model):
    """Both days are included."""

    first: date
    last: date


class Bound(Model):
    """A comparison of a column or a metric with a number."""

    name: str
    operator: Literal[">", ">=", "<", "<=", "="]
    value: float = Field(allow_inf_nan=False)


class Scope(Model):
    """Which rows are meant."""

    values: dict[str, list[str]] = {}
    flags: dict[str, bool] = {}
    bounds: list[Bound] = []
    period: Period | None = None
    weekdays: list[Annotated[int, Field(ge=1, le=7)]] = []
    hours: list[Annotated[int, Field(ge=0, le=23)]] = []


class Measure(Model):
    """A metric, and what a question does with it. It holds no SQL, since it comes back from the asker."""

    name: str
    function: Function | None = None
    per: str | None = None
    """The metric, segment or unit of time by which it is divided."""
    part: Scope | None = None
    """The rows whose share is wanted, or their total. If it restricts nothing, each group's share is wanted."""


class Focus(Model):
    """What the conversation is about, so that "that day", "there" and "the other one" have a meaning."""

    table: str = ""
    scope: Scope = Scope()
    view: Literal["figures", "change", "why"] = "figures"
    measures: list[Measure] = []
    group: str | None = None
    rank: Rank | None = None
    mentioned: dict[str, list[str]] = {}
    """The values that were spoken of, by column, the latest last."""


class Exchange(Model):
    """What a later turn needs of an earlier one."""

    question: str
    answer: str
    focus: Focus = Focus()


class Turn(Exchange):
    answered: bool
    queries: list[Query] = []
    notes: list[str] = []
    """What was assumed, left out or failed."""
    reasoner: str = "analyst"


class Transcript(Model):
    turns: list[Turn]
