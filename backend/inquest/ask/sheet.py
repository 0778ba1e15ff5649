"""What a table's columns are for: its day, its hour, the segments it is split into, and the numbers it measures."""

import re
from dataclasses import dataclass, field
from datetime import date

from sqlglot import exp

from inquest.ask.words import words
from inquest.domain.ask import Cell, Period, Scope
from inquest.domain.errors import BadInputError
from inquest.sources.sql import Database
from inquest.sources.tables import Table, quoted

MAX_SEGMENTS = 5_000

_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE|FLOAT|DECIMAL.*")
_IDENTIFIERS = {"id", "code", "key", "no", "number", "zip", "year", "month", "week", "weekday", "version", "tier"}
_HOUR_NAME = re.compile(r"(?!.*\bper\b).*\b(hour|hr|hh|hod)( of( the)? day| start| slot| local| utc)?")
_CLOCK = r"(?i)\d\d?(:\d\d(:\d\d)?( ?[ap]m)?| ?[ap]m)( ?[-–].*)?"
_YES, _NO = {"true", "yes", "y"}, {"false", "no", "n"}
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
    days: Period | None = None
    segments: dict[str, list[str]] = field(default_factory=dict)
    numbers: list[str] = field(default_factory=list)
    flags: dict[str, str] = field(default_factory=dict)
    """Yes-or-no columns, each with the condition that means yes."""
    row_id: str | None = None
    """A column that names each row, which makes the table a list of events and not of totals."""
    _nesting: dict[tuple[str, str], bool] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return identifier(self.table.name)

    def measure(self, expressions: str, scope: Scope | None = None) -> list[Cell]:
        sql = f"SELECT {expressions} FROM {self.name}{self.where(scope or Scope())}"
        return list(self.database.run_unchecked(sql).rows[0].values())

    def distinct(self, column: str, scope: Scope) -> list[str]:
        sql = f"SELECT DISTINCT {identifier(column)}::VARCHAR AS v FROM {self.name}{self.where(scope)} ORDER BY 1"
        return [str(row["v"]) for row in self.database.run_unchecked(sql, MAX_SEGMENTS).rows if row["v"] is not None]

    def is_within(self, inner: str, outer: str) -> bool:
        """Whether each value of `inner` belongs to one of `outer`, as a town does to a country."""
        if (inner, outer) not in self._nesting:
            one, both = identifier(inner), f"({identifier(inner)}, {identifier(outer)})"
            [nested] = self.measure(f"count(DISTINCT {one}) = count(DISTINCT {both}) FILTER ({one} IS NOT NULL)")
            self._nesting[inner, outer] = inner != outer and bool(nested)
        return self._nesting[inner, outer]

    def key(self, name: str) -> str:
        """The SQL for a segment's column or an axis."""
        return self.axes.get(name) or identifier(name)

    def selected(self, name: str) -> str:
        return self.key(name) if self.key(name) == identifier(name) else f"{self.key(name)} AS {identifier(name)}"

    def conditions(self, scope: Scope) -> dict[str, str]:
        """By the segment or axis that each restricts."""
        found = {column: _one_of(identifier(column), values) for column, values in scope.values.items()}
        if period := scope.period:
            days = (
                f"= '{period.first}'"
                if period.first == period.last
                else f"BETWEEN '{period.first}' AND '{period.last}'"
            )
            found["day"] = f"{self.axes['day']} {days}"
        if scope.hours:
            found["hour"] = _one_of(self.axes["hour"], scope.hours)
        return found

    def where(self, scope: Scope, *more: str) -> str:
        conditions = [*self.conditions(scope).values(), *more]
        return f"\nWHERE {' AND '.join(conditions)}" if conditions else ""


def _one_of(column: str, values: list[str] | list[int]) -> str:
    return (
        f"{column} = {literal(values[0])}" if len(values) == 1 else f"{column} IN ({', '.join(map(literal, values))})"
    )


def profile(database: Database, table: Table) -> Sheet:
    sheet = Sheet(table, database)
    moments = [name for kind in ("DATE", "TIMESTAMP") for name, its in table.columns.items() if its.startswith(kind)]
    for name, kind in table.columns.items():
        if name not in moments and name not in table.unread:
            _classify(sheet, name, kind)
    if moments:
        _find_axes(sheet, moments)
    elif undated := [f"column {name}: {why}" for name, why in table.unread.items() if re.search("date|day", why)]:
        raise BadInputError(f"The dates of {table.name} cannot be read ({undated[0]}); mend them and ask again.")
    return sheet


def _find_axes(sheet: Sheet, moments: list[str]) -> None:
    first = identifier(moments[0])
    sheet.axes["day"] = first if sheet.table.columns[moments[0]] == "DATE" else f"CAST({first} AS DATE)"
    start, end = sheet.measure(f"min({sheet.axes['day']}), max({sheet.axes['day']})")
    if start and end:
        sheet.days = Period(first=date.fromisoformat(str(start)), last=date.fromisoformat(str(end)))
    for moment in map(identifier, moments):
        if "hour" not in sheet.axes and sheet.measure(f"max(hour({moment}::TIMESTAMP))")[0]:
            sheet.axes["hour"] = f"hour({moment})"


def _classify(sheet: Sheet, name: str, kind: str) -> None:
    column, rows = identifier(name), sheet.table.rows
    is_identifier = bool(_IDENTIFIERS & set(words(name)[-1:]))
    if hour := "hour" not in sheet.axes and _as_hour(sheet, name, kind):
        sheet.axes["hour"] = hour
    elif kind == "BOOLEAN":
        sheet.flags[name] = column
    elif _NUMBER.fullmatch(kind) and not is_identifier:
        sheet.numbers.append(name)
    elif kind == "VARCHAR" or is_identifier:
        count = int(sheet.measure(f"count(DISTINCT {column})")[0] or 0)
        if count == rows and is_identifier:
            sheet.row_id = sheet.row_id or name
        if 0 < count <= MAX_SEGMENTS and (count < rows or rows <= 50):
            values = sheet.distinct(name, Scope())
            if {value.lower() for value in values} <= _YES | _NO:
                sheet.flags[name] = f"lower({column}) IN ('true', 'yes', 'y')"
            else:
                sheet.segments[name] = values


def _as_hour(sheet: Sheet, name: str, kind: str) -> str | None:
    column = identifier(name)
    if kind == "TIME":
        return f"hour({column})"
    if _NUMBER.fullmatch(kind) and _HOUR_NAME.fullmatch(" ".join(words(name))):
        fits = sheet.measure(f"bool_and({column} BETWEEN 0 AND 24 AND {column} = round({column}))")[0]
        return (column if "INT" in kind else f"{column}::INT") if fits else None
    if kind != "VARCHAR":
        return None
    pattern = rf"{_CLOCK}|\d\d?" if _HOUR_NAME.fullmatch(" ".join(words(name))) else _CLOCK
    fits, has_halves = sheet.measure(
        f"bool_and(regexp_full_match({column}, {literal(pattern)})), bool_or({column} ILIKE '%m')"
    )
    digits = f"regexp_extract({column}, '^[0-9]+')::INT"
    afternoon = f"12 * regexp_matches({column}, '(?i)^[0-9: ]+pm')::INT"
    return None if not fits else f"({digits} % 12 + {afternoon})" if has_halves else digits
