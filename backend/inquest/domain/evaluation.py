"""The result of one evaluation suite, as it is stored and shown."""

from datetime import datetime
from typing import Literal

from pydantic import computed_field

from inquest.domain.base import Model


class Figure(Model):
    name: str
    value: float
    out_of: int | None = None
    """Set when the value counts cases."""
    unit: str = ""
    target: float | None = None
    """In the value's own terms: a count for a count, a percentage for a percentage."""
    better: Literal["higher", "lower"] = "higher"
    method: str
    """How it was measured, in one sentence."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        return self.value >= self.target if self.better == "higher" else self.value <= self.target

    @computed_field  # type: ignore[prop-decorator]
    @property
    def value_text(self) -> str:
        return self._with_unit(self.value)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def target_text(self) -> str:
        if self.target is None:
            return ""
        return f"{'at least' if self.better == 'higher' else 'at most'} {self._with_unit(self.target)}"

    def _with_unit(self, number: float) -> str:
        digits = f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
        if self.out_of is not None:
            return f"{digits}/{self.out_of}"
        return digits + self.unit if self.unit in ("", "%") else f"{digits} {self.unit}"


class CaseRow(Model):
    id: str
    values: dict[str, bool | int | float | str | None] = {}
    """The cells of its row, by column heading."""
    failures: list[str] = []
    """Each way in which it fell short; empty when it passed."""


class Measurement(Model):
    figures: list[Figure]
    cases: list[CaseRow] = []
    notes: list[str] = []
    """What a reader must know to weigh the figures: peers, provenance, what was left out."""


class SuiteResult(Measurement):
    suite: str
    title: str
    description: str
    command: str
    commit: str
    dirty: bool
    """The code differed from `commit` when it was measured."""
    measured_at: datetime
    machine: str
    reasoner: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def failures(self) -> list[str]:
        return [f"{case.id}: {failure}" for case in self.cases for failure in case.failures]
