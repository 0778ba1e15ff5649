"""The numbers that a question sets as limits: "over 500", "at most 5%", "the top three"."""

import re
from dataclasses import dataclass
from typing import Literal

from inquest.ask.metrics import Metric
from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.words import stems
from inquest.domain.ask import Bound

Operator = Literal[">", ">=", "<", "<=", "="]

_OPERATORS: dict[Operator, str] = {
    ">=": r"at least|no (?:less|fewer) than|>=|≥",
    "<=": r"at most|no more than|<=|≤",
    ">": r"over|above|exceed\w*|(?:more|greater|higher|longer|larger|bigger) than|>",
    "<": r"under|below|(?:less|fewer|lower|shorter|smaller) than|<",
    "=": r"exactly|equal to|equals?|=",
}
_NUMBER = r"[$€£₹]?(-?\d+(?:,\d{3})*(?:\.\d+)?)(?![.,:/-]?\d)( ?%| percent\b|k\b)?"
_UNIT = re.compile(r"(?i) ?(ms|s|sec(?:ond)?s?|min(?:ute)?s?|h|hours?|days?|weeks?|months?)\b")


@dataclass
class Limit:
    operator: Operator
    value: float
    is_percent: bool
    unit: str
    start: int
    end: int

    def is_unit_of(self, metric: Metric) -> bool:
        return any(word[:3] == self.unit[:3] for word in stems(metric.name))

    def on(self, metric: Metric) -> Bound:
        is_other_unit = self.unit and not self.is_unit_of(metric)
        if is_other_unit or (self.is_percent and metric.unit == "number"):
            raise UnanswerableError(f"I cannot tell that {metric.name} is measured in {self.unit or 'percent'}.")
        is_scaled = metric.unit == "fraction" and (self.is_percent or self.value > 1)
        return Bound(name=metric.name, operator=self.operator, value=self.value / 100 if is_scaled else self.value)


def take_limits(rest: Remainder) -> list[Limit]:
    limits = []
    for operator, pattern in _OPERATORS.items():
        for found in re.finditer(rf"(?i)(?<![a-z<>])(?:{pattern}) ?{_NUMBER}", rest.text):
            suffix, unit = (found[2] or "").strip().lower(), _UNIT.match(rest.text, found.end())
            value, end = float(found[1].replace(",", "")) * (1000 if suffix == "k" else 1), (unit or found).end()
            is_percent = suffix not in ("", "k")
            limits.append(Limit(operator, value, is_percent, unit[1].lower() if unit else "", found.start(), end))
            rest.blank(found.start(), end)
    return limits


def take_count(rest: Remainder) -> int | None:
    """How many of a ranking are wanted."""
    ranks, number = "|".join(english.RANKS.values()), rf"\d\d?|{'|'.join(english.COUNTS)}"
    found = re.search(
        rf"(?i)\b(?:top|bottom|worst|best) ({number})\b(?![:.]\d)|\bthe ({number}) (?:{ranks})\b", rest.text
    )
    if found is None:
        return None
    rest.blank(*found.span(found.lastindex or 0))
    written = found[found.lastindex or 0].lower()
    return english.COUNTS.get(written) or int(written) or None
