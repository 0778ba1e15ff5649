"""A table as questions see it: its days and hours, the segments it is split into, and the numbers it measures."""

import re
from dataclasses import dataclass, field
from typing import Literal

from sqlglot import exp

from inquest.domain.ask import Cell, Period, Scope
from inquest.sources.sql import Database
from inquest.sources.tables import Table, quoted

MAX_SEGMENTS = 5_000
CALENDAR = {
    "weekday": "dayname({})",
    "week": "CAST(date_trunc('week', {}) AS DATE)",
    "month": "strftime({}, '%Y-%m')",
    "quarter": "concat(year({0}), '-Q', quarter({0}))",
    "year": "strftime({}, '%Y')",
}

_RESERVED = set(
    "all and any array as asc at both by case cast check column default desc do else end for from full group having in "
    "into is join left like limit not null offset on only or order pivot position primary qualify right select show "
    "some table then to union unique using when where window with".split()
)


def identifier(name: str) -> str:
    """Quoted only where it must be, since people read these queries."""
    return name if re.fullmatch(r"[A-Za-z_]\w*", name) and name.lower() not in _RESERVED else quoted(name)


def literal(value: Cell) -> str:
    return exp.convert(value).sql("duckdb")


@dataclass
class Sheet:
    table: Table
    database: Database
    axes: dict[str, str] = field(default_factory=dict)
    """The SQL for "day" and "hour", where the table has them."""
    moment: str | None = None
    """The column that the days come from."""
    days: Period | None = None
    grain: Literal["day", "week", "month"] = "day"
    """How long a time each date stands for."""
    segments: dict[str, list[str]] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    """Columns whose different values can be counted: the segments, and those with too many values to be one."""
    numbers: dict[str, str] = field(default_factory=dict)
    """The SQL for each: a column, or the rows of one measurement in a table that holds one reading a row."""
    flags: dict[str, str] = field(default_factory=dict)
    """Yes-or-no columns, each with the condition that means yes."""
    row_id: str | None = None
    lists_events: bool = False
    """A row is one thing that happened, and not the totals of a time and a place."""
    subtotals: list[str] = field(default_factory=list)
    """The conditions that leave out rows which only add up other rows."""
    notes: list[str] = field(default_factory=list)
    _nesting: dict[tuple[str, str], bool] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return identifier(self.table.name)

    def measure(self, expressions: str, scope: Scope | None = None) -> list[Cell]:
        sql = f"SELECT {expressions} FROM {self.name}{self.where(scope or Scope())}"
        return list(self.database.run_unchecked(sql).rows[0].values())

    def distinct(self, column: str, scope: Scope) -> list[str]:
        sql = f"SELECT DISTINCT {self.key(column)}::VARCHAR AS v FROM {self.name}{self.where(scope)} ORDER BY 1"
        return [str(row["v"]) for row in self.database.run_unchecked(sql, MAX_SEGMENTS).rows if row["v"] is not None]

    def is_within(self, inner: str, outer: str) -> bool:
        """Whether each value of `inner` belongs to one of `outer`, as a town does to a country."""
        if (inner, outer) not in self._nesting:
            one, both = identifier(inner), f"({identifier(inner)}, {identifier(outer)})"
            [nested] = self.measure(f"count(DISTINCT {one}) = count(DISTINCT {both}) FILTER ({one} IS NOT NULL)")
            self._nesting[inner, outer] = inner != outer and bool(nested)
        return self._nesting[inner, outer]

    @property
    def times(self) -> dict[str, str]:
        """The SQL for each unit of time that rows can be split by."""
        derived = {unit: sql.format(self.axes["day"]) for unit, sql in CALENDAR.items()} if self.days else {}
        return {unit: sql for unit, sql in (self.axes | derived).items() if unit not in self.labels}

    def key(self, name: str) -> str:
        """The SQL for a segment's column or a unit of time."""
        return self.axes.get(name) or self.times.get(name) or identifier(name)

    def selected(self, name: str) -> str:
        return self.key(name) if self.key(name) == identifier(name) else f"{self.key(name)} AS {identifier(name)}"

    def counted(self, name: str) -> str:
        """The SQL for how many of them there are. The same hour on two days is two hours."""
        key = f"({self.axes['day']}, {self.axes['hour']})" if name == "hour" and self.days else self.key(name)
        return f"count(DISTINCT {key})"

    def conditions(self, scope: Scope) -> dict[str, str]:
        """By the column or axis that each restricts."""
        found = {column: _one_of(identifier(column), values) for column, values in scope.values.items()}
        found |= {name: self.flags[name] if yes else f"NOT ({self.flags[name]})" for name, yes in scope.flags.items()}
        for bound in scope.bounds:
            found[f"{bound.name} {bound.operator}"] = f"{self.numbers[bound.name]} {bound.operator} {bound.value:.15g}"
        if period := scope.period:
            first, last = f"'{period.first}'", f"'{period.last}'"
            found["day"] = f"{self.axes['day']} {f'= {first}' if first == last else f'BETWEEN {first} AND {last}'}"
        if scope.weekdays:
            found["day of the week"] = _one_of(f"isodow({self.axes['day']})", scope.weekdays)
        if scope.hours:
            found["hour"] = _one_of(self.axes["hour"], scope.hours)
        return found

    def where(self, scope: Scope) -> str:
        conditions = [*self.conditions(scope).values(), *self.subtotals]
        return f"\nWHERE {' AND '.join(conditions)}" if conditions else ""

    def applicable(self, scope: Scope) -> Scope:
        """What is left of a scope that may have been about another table."""
        return Scope(
            values={column: values for column, values in scope.values.items() if values and column in self.segments},
            flags={name: yes for name, yes in scope.flags.items() if name in self.flags},
            bounds=[bound for bound in scope.bounds if bound.name in self.numbers],
            period=scope.period if self.days else None,
            weekdays=scope.weekdays if self.days else [],
            hours=scope.hours if "hour" in self.axes else [],
        )


def _one_of(column: str, values: list[str] | list[int]) -> str:
    return (
        f"{column} = {literal(values[0])}" if len(values) == 1 else f"{column} IN ({', '.join(map(literal, values))})"
    )
