"""Loads a table, as spreadsheets and exporters save it, into DuckDB with typed columns."""

from __future__ import annotations

import csv
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from inquest.domain.errors import BadInputError
from inquest.sources.table_columns import ColumnTyper, quoted
from inquest.sources.table_rows import Sheet
from inquest.sources.text import MAX_LINE_CHARACTERS
from inquest.sources.times import zone_named

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

__all__ = ["Table", "connect", "is_parquet", "load_table", "quoted"]


@dataclass
class Table:
    name: str
    columns: dict[str, str]
    """Each column's DuckDB type. A TIMESTAMP is in UTC."""
    rows: int
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out."""
    unread: dict[str, str] = field(default_factory=dict)
    """Columns that look like numbers or dates but stayed text, each with the reason."""


def connect(zone: str | None = None) -> DuckDBPyConnection:
    """An in-memory database that never downloads an extension. Times without an offset are taken to be in `zone`."""
    import duckdb

    home = zone_named(zone)
    offset = home.utcoffset(None)
    name = str(home) if offset is None else f"GMT{datetime.now(home):%z}" if offset else "UTC"
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")
    connection.execute("SET TimeZone = ?", [name])
    return connection


def is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def load_table(
    connection: DuckDBPyConnection, path: Path, name: str, keep_text: Callable[[str], object] = lambda column: False
) -> Table:
    """Create or replace the table `name` from a CSV or Parquet file. `keep_text` picks columns that stay as written."""
    import duckdb

    try:
        if is_parquet(path):
            # DuckDB takes the path as a glob, so its wildcards are escaped.
            literal = "".join(f"[{character}]" if character in "*?[" else character for character in str(path))
            connection.execute(f"CREATE OR REPLACE TABLE {quoted(name)} AS FROM read_parquet(?)", [literal])
            notes: list[str] = []
            unread: dict[str, str] = {}
        else:
            notes, unread = _load_text(connection, path, quoted(name), keep_text)
    except duckdb.Error as error:
        reason = str(error).splitlines()[0]
        raise BadInputError(f"{path} cannot be read as a table ({reason}); export it again.") from error
    columns = {row[0]: row[1] for row in connection.execute(f"DESCRIBE {quoted(name)}").fetchall()}
    [(rows,)] = connection.execute(f"SELECT count(*) FROM {quoted(name)}").fetchall()
    return Table(name, columns, rows, notes, unread)


def _load_text(
    connection: DuckDBPyConnection, path: Path, table: str, keep_text: Callable[[str], object]
) -> tuple[list[str], dict[str, str]]:
    sheet = Sheet(path)
    with tempfile.TemporaryDirectory(prefix="inquest-table-") as folder:
        tidy = Path(folder, "tidy.csv")
        with tidy.open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(sheet.rows())
        connection.execute(
            f"CREATE OR REPLACE TABLE {table} AS FROM read_csv(?, columns = ?, header = false, auto_detect = false, "
            """delim = ',', quote = '"', escape = '"', max_line_size = ?)""",
            [str(tidy), dict.fromkeys(sheet.header, "VARCHAR"), 4 * MAX_LINE_CHARACTERS],
        )
    typer = ColumnTyper(connection, table, decimal_comma=sheet.delimiter == ";")
    typed = typer.expressions([column for column in sheet.header if not keep_text(column)])
    columns = ", ".join(f"{typed.get(column, quoted(column))} AS {quoted(column)}" for column in sheet.header)
    connection.execute(f"CREATE OR REPLACE TABLE {table} AS SELECT {columns} FROM {table}")
    return sheet.notes + typer.notes, typer.unread
