"""CSV, Parquet and xlsx files, loaded into a DuckDB that is then cut off from files and the network."""

import re
import tempfile
import threading
from pathlib import Path

from inquest.domain.errors import BadInputError
from inquest.sources.sql.database import Database, Fetched, QueryError, QueryLimits, failure
from inquest.sources.sql.tidying import tidy
from inquest.sources.sql.workbook import export_sheets, is_workbook
from inquest.sources.tables import Table, connect, is_parquet, load_table, quoted
from inquest.sources.text import expand_paths, text_chunks

_SUFFIXES = {".csv", ".tsv", ".parquet", ".xlsx", ".gz"}
_OFFSET = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+ ?([+-]\d\d:?\d\d)\b")
_SEALS = ["temp_directory = ''", "enable_external_access = false", "lock_configuration = true"]
_PURE_FUNCTIONS = """
SELECT function_name FROM duckdb_functions() GROUP BY 1
HAVING bool_and(function_type IN ('scalar', 'aggregate', 'macro', 'window') AND has_side_effects IS NOT TRUE)
"""


class DataFiles(Database):
    """Each file or sheet is a table named after it. Times are wall-clock times: of `zone`, or else as written."""

    dialect = "duckdb"

    def __init__(self, paths: list[Path], limits: QueryLimits, zone: str | None = None) -> None:
        super().__init__(limits)
        self.tables: list[Table] = []
        files = [file for file in expand_paths(paths) if file in paths or file.suffix.lower() in _SUFFIXES]
        if not files:
            raise BadInputError(f"{paths[0]} holds no CSV, Parquet or xlsx file; name the file itself.")
        try:
            self._connection = connect(zone or _offset_in(files[0]))
            for file in files:
                self._load_file(file)
        except OSError as error:
            raise BadInputError(f"{error.filename} cannot be read ({error.strerror}); check the path.") from error
        for seal in _SEALS:
            self._connection.execute(f"SET {seal}")

    def schema(self) -> list[str]:
        return [
            f"TABLE {table.name} ({', '.join(f'{quoted(name)} {kind}' for name, kind in table.columns.items())})"
            f" -- {table.rows} rows"
            for table in self.tables
        ]

    def _load_file(self, file: Path) -> None:
        stem = file.name.removesuffix(".gz").rsplit(".", 1)[0]
        if not is_workbook(file):
            return self._load(file, stem)
        with tempfile.TemporaryDirectory(prefix="inquest-workbook-") as folder:
            sheets = export_sheets(file, Path(folder))
            for title, exported in sheets.items():
                try:
                    self._load(exported, stem if len(sheets) == 1 else title)
                except BadInputError as error:
                    raise BadInputError(str(error).replace(str(exported), f"{file}, sheet {title}")) from error
        return None

    def _load(self, file: Path, title: str) -> None:
        name = re.sub(r"^(?=\d)|^$", "t_", re.sub(r"\W+", "_", title.lower()).strip("_"))
        while any(table.name == name for table in self.tables):
            name += "_2"
        table = load_table(self._connection, file, name)
        for column, kind in table.columns.items():
            is_utc = kind == "TIMESTAMP" and not is_parquet(file)
            if is_utc or kind == "TIMESTAMP WITH TIME ZONE":
                moment = f"timezone('UTC', {quoted(column)})" if is_utc else quoted(column)
                self._connection.execute(
                    f"ALTER TABLE {quoted(name)} ALTER {quoted(column)} TYPE TIMESTAMP USING {moment}::TIMESTAMP"
                )
                table.columns[column] = "TIMESTAMP"
        tidy(self._connection, table)
        self.tables.append(table)

    def _fetch(self, sql: str, count: int) -> Fetched:
        import duckdb

        with self._connection.cursor() as cursor:
            timer = threading.Timer(self.limits.seconds, cursor.interrupt)
            try:
                # A second statement could end the transaction.
                if len(cursor.extract_statements(sql)) != 1:
                    raise QueryError("The query is refused: give exactly one statement.")
                cursor.execute("BEGIN TRANSACTION READ ONLY")
                timer.start()
                cursor.execute(sql)
                return [column[0] for column in cursor.description or []], cursor.fetchmany(count)
            except duckdb.Error as error:
                raise (self._too_slow() if "interrupt" in str(error).lower() else failure(error)) from error
            finally:
                timer.cancel()

    def _plan(self, sql: str) -> list[str]:
        return [line for row in self._fetch(f"EXPLAIN {sql}", 5)[1] for line in row[-1].splitlines()]

    def _pure_functions(self) -> set[str]:
        return set(self._first_column(_PURE_FUNCTIONS))


def _offset_in(file: Path) -> str | None:
    """The offset that all times at the start of a text file share."""
    if is_parquet(file) or is_workbook(file):
        return None
    offsets = set(_OFFSET.findall(next(text_chunks(file), "")))
    return offsets.pop() if len(offsets) == 1 else None
