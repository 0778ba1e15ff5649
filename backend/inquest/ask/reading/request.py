"""A question in the terms in which SQL can answer it."""

from dataclasses import dataclass, field
from typing import Literal

from inquest.ask.dataset import Subject
from inquest.ask.metrics import Metric
from inquest.ask.sheet import Sheet
from inquest.domain.ask import Bound, Focus, Period, Scope


@dataclass
class Request:
    subject: Subject
    focus: Focus
    metrics: list[Metric] = field(default_factory=list)
    """Those that were asked for; none for an open question."""
    baseline: Period | None = None
    direction: Literal[-1, 0, 1] = 0
    """Whether it speaks of a fall or of a rise."""
    having: list[Bound] = field(default_factory=list)
    """What a group's metrics must meet."""
    top: int | None = None
    wants_checks: bool = False
    notes: list[str] = field(default_factory=list)
    asks_since_when: bool = False

    @property
    def sheet(self) -> Sheet:
        return self.subject.sheet

    @property
    def scope(self) -> Scope:
        return self.focus.scope

    @property
    def headline(self) -> Metric:
        return (self.metrics or self.subject.metrics)[0]


def finer_segment(sheet: Sheet, scope: Scope) -> str | None:
    """The next level below what was asked about, as towns are below a country."""
    finer = [
        column
        for column in sheet.segments
        if column not in scope.values
        and any(sheet.is_within(column, outer) for outer in scope.values)
        and len(sheet.distinct(column, scope)) > 1
    ]
    return min(finer, key=lambda column: len(sheet.segments[column]), default=None)
