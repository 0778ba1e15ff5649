"""Mends what would split or hide a table's figures: a column for each month, dates as numbers, uneven spellings."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING

from inquest.sources.tables import Table, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MONTHS = ["%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%y", "%b-%Y"]
_HEADINGS = ["%Y-%m-%d", "%d %b %Y", "%d.%m.%Y", *_MONTHS]
_LEAST_PERIODS = 3
_MAX_LABELS = 5_000
_NUMBERS = ("BIGINT", "INTEGER", "DOUBLE")
_NAMES_A_CODE = re.compile(r"(?i)(?<![a-z])(id|key|code|no)$")
_NAMES_A_MOMENT = re.compile(r"(?i)^(day|ts|time|month|week)$|(?<!to)(?<!to[ _])(?<!up)date$|timestamp$|_at$")


def tidy(connection: DuckDBPyConnection, table: Table) -> None:
    _stack_periods(connection, table)
    for name in list(table.columns):
        column = quoted(name)
        for kind, reading in _readings(name, table.columns[name]):
            values = f"SELECT DISTINCT {column} FROM {quoted(table.name)} WHERE {column} IS NOT NULL"
            if connection.execute(f"SELECT bool_and({reading} IS NOT NULL) FROM ({values})").fetchall()[0][0]:
                connection.execute(f"ALTER TABLE {quoted(table.name)} ALTER {column} TYPE {kind} USING {reading}")
                table.columns[name] = kind
                break
        if table.columns[name] == "VARCHAR" and name not in table.unread and not _NAMES_A_CODE.search(name):
            _unify_spellings(connection, table, name)


def _readings(name: str, kind: str) -> Iterator[tuple[str, str]]:
    """Each type that the column may really have, with the SQL that gives it, or NULL for a value that does not fit."""
    column = quoted(name)
    if kind == "VARCHAR":
        yield "DATE", _date(column, _MONTHS)
        if re.search(r"(?i)(?<![a-z])(hour|hr)(?![a-z])", name):
            yield "BIGINT", rf"TRY_CAST(regexp_extract({column}, '^(\d\d?)(:00)*$', 1) AS BIGINT)"
    elif kind in _NUMBERS and _NAMES_A_MOMENT.search(name):
        yield "DATE", _date(f"{column}::VARCHAR", ["%Y%m%d"], f"{column} > 1e7")
        # A spreadsheet's count of days, then seconds and milliseconds since 1970.
        for low, high, moment in (
            (25_000, 60_000, f"TIMESTAMP '1899-12-30' + to_seconds(round({column} * 86400.0))"),
            (10**9, 3 * 10**9, f"to_timestamp({column})::TIMESTAMP"),
            (10**12, 3 * 10**12, f"to_timestamp({column} / 1000)::TIMESTAMP"),
        ):
            its_kind = "DATE" if low == 25_000 and kind != "DOUBLE" else "TIMESTAMP"
            yield its_kind, f"CASE WHEN {column} BETWEEN {low} AND {high} THEN ({moment})::{its_kind} END"


def _unify_spellings(connection: DuckDBPyConnection, table: Table, name: str) -> None:
    """Leeds and LEEDS would be two segments, each with a part of the figures. The commonest wins."""
    column, rows = quoted(name), quoted(table.name)
    counted = f"SELECT {column} FROM {rows} WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
    values = [value for (value,) in connection.execute(f"{counted} LIMIT {_MAX_LABELS + 1}").fetchall()]
    usual: dict[str, str] = {}
    for value in values if len(values) <= _MAX_LABELS else []:
        plain = " ".join(unicodedata.normalize("NFKC", value).casefold().split()).rstrip(".")
        if usual.setdefault(plain, value) != value:
            connection.execute(f"UPDATE {rows} SET {column} = ? WHERE {column} = ?", [usual[plain], value])
    if usual and len(usual) < len(values):
        table.notes.append(f"In column {name}, values that differ only in case, spacing or a full stop count as one.")


def _date(text: str, formats: list[str], condition: str = "true") -> str:
    moment = f"try_strptime({text}, {formats})"
    return f"CASE WHEN {condition} AND year({moment}) BETWEEN 1900 AND 2100 THEN CAST({moment} AS DATE) END"


def _stack_periods(connection: DuckDBPyConnection, table: Table) -> None:
    """Columns that are named after days or months become rows, with the columns `date` and `value`."""
    numbers = [name for name, kind in table.columns.items() if kind in _NUMBERS]
    dated = f"SELECT heading FROM unnest(?::VARCHAR[]) AS t(heading) WHERE {_date('heading', _HEADINGS)} IS NOT NULL"
    periods = [heading for (heading,) in connection.execute(dated, [numbers]).fetchall()]
    if len(periods) < _LEAST_PERIODS or {"date", "value"} & {name.lower() for name in table.columns}:
        return
    # A number beside the periods, such as their total, would be counted once for each of them.
    left_out = [name for name in numbers if name not in periods and not _NAMES_A_CODE.search(name)]
    kept = [quoted(name) for name in table.columns if name not in periods and name not in left_out]
    name = quoted(table.name)
    connection.execute(
        f"CREATE OR REPLACE TABLE {name} AS SELECT {', '.join([*kept, _date('date', _HEADINGS)])} AS date, value "
        f"FROM (UNPIVOT {name} ON {', '.join(map(quoted, periods))} INTO NAME date VALUE value)"
    )
    table.columns = {row[0]: row[1] for row in connection.execute(f"DESCRIBE {name}").fetchall()}
    [(table.rows,)] = connection.execute(f"SELECT count(*) FROM {name}").fetchall()
    table.notes.append(f"The columns {periods[0]} to {periods[-1]} were read as rows, each with a date and a value.")
    table.notes += [f"Column {name} was left out, since it belongs to no one period." for name in left_out]
