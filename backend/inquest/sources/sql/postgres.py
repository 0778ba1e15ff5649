"""PostgreSQL, through a fresh read-only connection for each query."""

import math
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import unquote

from inquest.domain.errors import SourceError
from inquest.domain.masking import register_secret
from inquest.sources.sql.database import Database, Fetched, QueryLimits, failure

try:
    import psycopg
except ImportError as missing:
    raise SourceError("Reading PostgreSQL needs an extra; run `pip install 'inquest-rca[postgres]'`.") from missing

_SCHEMA = """
SELECT line FROM (
  SELECT c.oid::regclass::text AS name, 0 AS place, format('TABLE %s (%s)%s', c.oid::regclass,
           string_agg(quote_ident(a.attname) || ' ' || format_type(a.atttypid, a.atttypmod), ', ' ORDER BY a.attnum),
           CASE WHEN c.reltuples >= 0 THEN format(' -- about %s rows', c.reltuples::bigint) END) AS line, c.relnamespace
  FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
  WHERE c.relkind IN ('r', 'p', 'v', 'm') GROUP BY c.oid, c.reltuples, c.relnamespace
  UNION ALL
  SELECT i.indrelid::regclass::text, 1,
         pg_get_indexdef(i.indexrelid) || CASE WHEN i.indisvalid THEN '' ELSE ' -- INVALID' END, c.relnamespace
  FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid
) AS lines WHERE relnamespace::regnamespace::text !~ '^(pg_|information_schema$)' ORDER BY name, place, line
"""
_PURE_FUNCTIONS = """
SELECT proname FROM pg_proc GROUP BY proname
HAVING bool_and(provolatile <> 'v' AND pronamespace = 'pg_catalog'::regnamespace)
"""


class Postgres(Database):
    dialect = "postgres"

    def __init__(self, url: str, limits: QueryLimits) -> None:
        super().__init__(limits)
        self._url = url
        if password := re.match(r"\w+://[^:/]*:(.+)@", url):
            register_secret(password[1])
            register_secret(unquote(password[1]))

    def schema(self) -> list[str]:
        return self._first_column(_SCHEMA)

    def _fetch(self, sql: str, count: int) -> Fetched:
        # A named cursor takes one statement only, and leaves the rows past the limit on the server.
        with self._transaction() as connection, connection.cursor("inquest") as cursor:
            rows = cursor.execute(sql.encode()).fetchmany(count)
            return [column.name for column in cursor.description or []], rows

    def _plan(self, sql: str) -> list[str]:
        # Statements from the statistics have $1 in place of their values; PostgreSQL 16 can plan those too.
        options = "GENERIC_PLAN" if re.search(r"\$\d", sql) else "COSTS"
        with self._transaction() as connection:
            return [row[0] for row in connection.execute(f"EXPLAIN ({options}) {sql}".encode())]

    def _pure_functions(self) -> set[str]:
        return set(self._first_column(_PURE_FUNCTIONS))

    @contextmanager
    def _transaction(self) -> Iterator[psycopg.Connection[Any]]:
        """It is never committed."""
        try:
            connection = psycopg.connect(
                self._url, connect_timeout=math.ceil(self.limits.seconds), application_name="inquest"
            )
        except psycopg.Error as error:
            reason = str(error).splitlines()[0]
            raise SourceError(f"PostgreSQL cannot be reached ({reason}); check the database's URL.") from error
        with closing(connection):
            try:
                connection.read_only = True
                # The server must read strings as the first guard did.
                connection.execute(
                    "SELECT set_config('statement_timeout', %s, true), set_config('cursor_tuple_fraction', '1', true), "
                    "set_config('standard_conforming_strings', 'on', true)",
                    [str(math.ceil(self.limits.seconds * 1000))],
                )
                yield connection
            except psycopg.errors.QueryCanceled as error:
                raise self._too_slow() from error
            except psycopg.Error as error:
                raise failure(error) from error
