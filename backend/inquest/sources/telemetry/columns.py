"""Telling what each column of a telemetry table holds from its heading."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inquest.domain.errors import BadInputError
from inquest.sources.tables import Table, connect, load_table, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE|FLOAT|DECIMAL.*")
_QUANTITY = r"(-?\d+(?:\.\d+)?) ?([^\d\s]*)"
_DURATIONS = {"ns": 1e-9, "µs": 1e-6, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "mins": 60}
_SIZES = {"B": 1, "kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
_UNITS = {"": 1, "%": 1, "req/s": 1, "ops/s": 1, "K": 1e3, "Mil": 1e6, **_DURATIONS, **_SIZES}
_LAST_SECOND = 253_402_300_799


def plain(heading: str) -> str:
    """`Trace ID`, `traceId` and `trace_id` are one name."""
    return re.sub(r"[\W_]", "", heading.lower())


@dataclass
class Columns:
    path: Path
    connection: DuckDBPyConnection
    table: Table

    def find(self, names: Sequence[str]) -> str | None:
        """The column with the earliest of these names; failing that, with a remark in brackets after it."""
        headings = {plain(re.sub(r"\s*[(\[].*", "", heading)): heading for heading in self.table.columns}
        headings |= {plain(heading): heading for heading in self.table.columns}
        return next((headings[plain(name)] for name in names if plain(name) in headings), None)

    def require(self, names: Sequence[str]) -> str:
        if column := self.find(names):
            return column
        found = ", ".join(self.table.columns)[:200]
        raise BadInputError(f"{self.path} has no {names[0]} column (its headings are {found}); name one {names[0]}.")

    def is_number(self, column: str) -> bool:
        return bool(_NUMERIC.fullmatch(self.table.columns[column]))

    def is_time(self, column: str) -> bool:
        return self.table.columns[column].startswith(("TIMESTAMP", "DATE"))

    def text(self, column: str | None) -> str:
        return f"coalesce(CAST({quoted(column)} AS VARCHAR), '')" if column else "''"

    def number(self, column: str) -> str:
        if not self.is_number(column):
            if quantity := self.quantity(column):
                return quantity
            self._refuse_unless_empty(column, "numbers")
        return f"TRY_CAST({quoted(column)} AS DOUBLE)"

    def quantity(self, column: str) -> str | None:
        """SQL for cells such as `850 ms` and `1.2 s`, as dashboards export them, in the column's first unit."""
        cell = f"trim({self.text(column)})"
        digits, unit = (f"regexp_extract({cell}, '^{_QUANTITY}$', {group})" for group in (1, 2))
        factor = " ".join(
            ["CASE", unit, *(f"WHEN '{name}' THEN {size}::DOUBLE" for name, size in _UNITS.items()), "END"]
        )
        value = f"TRY_CAST({digits} AS DOUBLE) * {factor}"
        [(is_whole, first)] = self.select(
            f"bool_and({value} IS NOT NULL)", f"first({unit})", rest=f"WHERE {cell} <> ''"
        )
        return f"{value} / {_UNITS[first]}" if is_whole and first else None

    def seconds(self, column: str) -> str:
        """SQL for seconds since the epoch, from a date, an epoch in any unit, or a spreadsheet's day number."""
        if self.is_time(column):
            return f"epoch({quoted(column)})"
        if not self.is_number(column):
            self._refuse_unless_empty(column, "times such as 2024-03-01T14:05:00Z")
        value = self.number(column)
        [(low, high)] = self.select(f"min({value})", f"max({value})")
        if low is None:
            return value
        if low >= 25_000 and high < 80_000:
            return f"round(({value} - 25569) * 86400, 3)"
        per_second = next((unit for unit in (1e9, 1e6, 1e3) if high / unit > 1e8), 1)
        if low / per_second < 1e8 or high / per_second > _LAST_SECOND:
            raise BadInputError(f"{self.path}: column {column} runs from {low:g} to {high:g}; give dates or epochs.")
        return f"{value} / {per_second}"

    def select(self, *expressions: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self.connection.execute(f"SELECT {', '.join(expressions)} FROM {self.table.name} {rest}").fetchall()

    def _refuse_unless_empty(self, column: str, wanted: str) -> None:
        [(example,)] = self.select(f"CAST(min({quoted(column)}) AS VARCHAR)")
        if example is not None:
            reason = self.table.unread.get(column, f"it holds {example[:60]!r}")
            raise BadInputError(f"{self.path}: column {column} must hold {wanted}, but {reason}.")


@contextmanager
def open_columns(path: Path, zone: str | None, keep_text: Callable[[str], object]) -> Iterator[Columns]:
    with connect(zone) as connection:
        yield Columns(path, connection, load_table(connection, path, "data", keep_text))
