"""Undoes what is done to a table for the eye: a column for each month, months and hours written as labels."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from inquest.sources.tables import Table, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MONTHS = ["%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%y", "%b-%Y"]
_HEADINGS = ["%Y-%m-%d", "%d %b %Y", "%d.%m.%Y", *_MONTHS]
_LEAST_PERIODS = 3


def tidy(connection: DuckDBPyConnection, table: Table) -> None:
    _stack_periods(connection, table)
    for name in [name for name, kind in table.columns.items() if kind == "VARCHAR"]:
        column = quoted(name)
        readings = {"DATE": _date(column, _MONTHS)}
        if re.search(r"(?i)(?<![a-z])(hour|hr)(?![a-z])", name):
            readings["BIGINT"] = rf"TRY_CAST(regexp_extract({column}, '^(\d\d?)(:00)*$', 1) AS BIGINT)"
        for kind, reading in readings.items():
            values = f"SELECT DISTINCT {column} FROM {quoted(table.name)} WHERE {column} IS NOT NULL"
            if connection.execute(f"SELECT bool_and({reading} IS NOT NULL) FROM ({values})").fetchall()[0][0]:
                connection.execute(f"ALTER TABLE {quoted(table.name)} ALTER {column} TYPE {kind} USING {reading}")
                table.columns[name] = kind
                break


def _date(text: str, formats: list[str]) -> str:
    moment = f"try_strptime({text}, {formats})"
    return f"CASE WHEN year({moment}) BETWEEN 1900 AND 2100 THEN CAST({moment} AS DATE) END"


def _stack_periods(connection: DuckDBPyConnection, table: Table) -> None:
    """Columns that are named after days or months become rows, with the columns `date` and `value`."""
    numbers = [name for name, kind in table.columns.items() if kind in ("BIGINT", "INTEGER", "DOUBLE")]
    dated = f"SELECT heading FROM unnest(?::VARCHAR[]) AS t(heading) WHERE {_date('heading', _HEADINGS)} IS NOT NULL"
    periods = [heading for (heading,) in connection.execute(dated, [numbers]).fetchall()]
    if len(periods) < _LEAST_PERIODS or {"date", "value"} & {name.lower() for name in table.columns}:
        return
    # A number beside the periods, such as their total, would be counted once for each of them.
    left_out = [name for name in numbers if name not in periods and not re.search(r"(?i)(id|code|no)$", name)]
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
