"""Says in words which rows an answer is about."""

import calendar

from inquest.ask.metrics import flag_subject, show
from inquest.ask.reading.days import describe
from inquest.ask.reading.hours import describe_hours
from inquest.ask.words import spoken
from inquest.domain.ask import Scope

_VALUES_NAMED = 6


def title(scope: Scope) -> str:
    which = " / ".join(restrictions(scope.model_copy(update={"hours": []}))) or "All data"
    when = [describe(scope.period) if scope.period else "", describe_hours(scope.hours) if scope.hours else ""]
    return " ".join(filter(None, [which, *when]))


def restrictions(scope: Scope) -> list[str]:
    """All but the period."""
    told = [_values(spoken(column), values) for column, values in scope.values.items()]
    told += [flag_subject(name) if yes else f"not {flag_subject(name)}" for name, yes in scope.flags.items()]
    told += [f"{spoken(bound.name)} {bound.operator} {show(bound.value)}" for bound in scope.bounds]
    told += [", ".join(f"{calendar.day_name[day - 1]}s" for day in scope.weekdays)] if scope.weekdays else []
    return told + ([describe_hours(scope.hours)] if scope.hours else [])


def _values(column: str, values: list[str]) -> str:
    if len(values) > _VALUES_NAMED:
        return f"{len(values)} values of {column}"
    needs_its_column = values[0].isdigit() or len(values[0]) < 3
    return f"{column} {', '.join(values)}" if needs_its_column else ", ".join(values)
