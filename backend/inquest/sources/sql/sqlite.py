"""An SQLite file, opened read-only."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from inquest.sources.sql.database import Database, Fetched, QueryLimits, failure

_STEPS_BETWEEN_LOOKS = 10_000
_MAX_VALUE_BYTES = 16 << 20


def is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"


class Sqlite(Database):
    dialect = "sqlite"

    def __init__(self, path: Path, limits: QueryLimits) -> None:
        super().__init__(limits)
        self._address = f"{path.absolute().as_uri()}?mode=ro"

    def schema(self) -> list[str]:
        written = self._first_column("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY tbl_name, type DESC")
        return [" ".join(statement.split()) for statement in written]

    def _fetch(self, sql: str, count: int) -> Fetched:
        deadline = time.monotonic() + self.limits.seconds
        try:
            with closing(sqlite3.connect(self._address, uri=True, timeout=self.limits.seconds)) as connection:
                connection.execute("PRAGMA query_only = ON")
                # ATTACH and VACUUM INTO could create files even from a read-only connection.
                connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
                connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_LOOKS)
                connection.text_factory = lambda data: data.decode(errors="replace")
                cursor = connection.execute(sql)
                return [column[0] for column in cursor.description or []], cursor.fetchmany(count)
        except sqlite3.Error as error:
            raise (self._too_slow() if time.monotonic() > deadline else failure(error)) from error

    def _plan(self, sql: str) -> list[str]:
        return [str(row["detail"]) for row in self.run_unchecked(f"EXPLAIN QUERY PLAN {sql}").rows]

    def _pure_functions(self) -> set[str]:
        return set(self._first_column("SELECT name FROM pragma_function_list"))
