"""What every database has in common: a query is checked, then run read-only, within a time and a row limit."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

from inquest.domain.ask import Cell
from inquest.domain.errors import SourceError
from inquest.domain.text import clipped

MAX_CELL_CHARACTERS = 2_000

Fetched = tuple[list[str], Sequence[Sequence[Any]]]
"""The names of the columns, and the rows as the driver gave them."""


class QueryError(SourceError):
    """A query was refused, was wrong, or took too long."""


@dataclass(frozen=True)
class QueryLimits:
    seconds: float = 10
    rows: int = 200


@dataclass
class Rows:
    columns: list[str]
    rows: list[dict[str, Cell]]
    is_cut: bool
    """The query had more rows than the limit."""


class Database(ABC):
    dialect: ClassVar[str]

    def __init__(self, limits: QueryLimits) -> None:
        self.limits = limits

    def query(self, sql: str) -> Rows:
        """Run SQL from a person or a model."""
        self.check(sql)
        return self.run_unchecked(sql)

    def plan(self, sql: str) -> list[str]:
        """How the database would run a query, which is not run."""
        self.check(sql)
        return self._plan(sql)

    def check(self, sql: str) -> None:
        from inquest.sources.sql.guard import check_read_only

        check_read_only(sql, self.dialect, lambda name: name in self._known_to_be_pure)

    def run_unchecked(self, sql: str, limit: int | None = None) -> Rows:
        """For Inquest's own statements. The other three guards still hold."""
        limit = limit or self.limits.rows
        names, found = self._fetch(sql, limit + 1)
        columns = [name if name not in names[:at] else f"{name}_{at + 1}" for at, name in enumerate(names)]
        rows = [dict(zip(columns, map(_cell, row), strict=True)) for row in found[:limit]]
        return Rows(columns, rows, len(found) > limit)

    @abstractmethod
    def schema(self) -> list[str]:
        """A line for each table and index."""

    @abstractmethod
    def _fetch(self, sql: str, count: int) -> Fetched:
        """At most `count` rows of one statement, in a read-only transaction, within the time limit."""

    @abstractmethod
    def _plan(self, sql: str) -> list[str]: ...

    @abstractmethod
    def _pure_functions(self) -> set[str]:
        """The built-in functions that, by the database's own account, only compute."""

    @cached_property
    def _known_to_be_pure(self) -> set[str]:
        return self._pure_functions()

    def _first_column(self, sql: str) -> list[str]:
        return [str(row[0]) for row in self._fetch(sql, 20_000)[1]]

    def _too_slow(self) -> QueryError:
        return QueryError(f"The query was stopped after {self.limits.seconds:g} s; narrow it.")


def failure(error: Exception) -> QueryError:
    """The driver's message without its echo of the statement."""
    return QueryError(f"The query failed: {' '.join(str(error).partition('LINE ')[0].split())[:400]}")


def _cell(value: object) -> Cell:
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    text = f"<{len(value)} bytes>" if isinstance(value, bytes | memoryview) else str(value)
    return clipped(text, MAX_CELL_CHARACTERS)
