"""The first guard: a statement must parse as one query that only reads."""

import logging
import re
from collections.abc import Callable

import sqlglot
from sqlglot import exp

from inquest.sources.sql.database import QueryError

MAX_SQL_CHARACTERS = 50_000

_WRITES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock, exp.Set, exp.Pragma)
# These count as pure in sqlglot or in a database's catalogue, yet reach files, settings, sequences or other SQL.
_REACHES_OUT = re.compile(
    r"read_.*|.*_scan|load_.*|next_?val.*|getenv|current_setting|.*_to_xml.*|txid_.*|pg_current_xact_id"
    r"|pg_(ls|read)_.*|pg_stat_file|fts3_tokenizer|json_(execute_)?serialize.*|write_log|sleep.*"
)
# These only read, but are volatile or return tables, so that no catalogue vouches for them.
_HARMLESS = frozenset(
    "range generate_series unnest json_each json_tree clock_timestamp pg_blocking_pids pg_relation_size pg_table_size "
    "pg_total_relation_size pg_indexes_size pg_database_size pg_is_in_recovery row".split()
)
_FILE_NAME = re.compile(r"(?i)[/\\]|\.(csv|tsv|txt|parquet|jsonl?|ndjson|xlsx|db|duckdb|gz|zst)$")

# sqlglot warns of each statement that it takes for an opaque command; here that is a refusal.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def parse_one_statement(sql: str, dialect: str) -> exp.Expr:
    if len(sql) > MAX_SQL_CHARACTERS:
        raise QueryError(f"The query is over {MAX_SQL_CHARACTERS:,} characters; shorten it.")
    try:
        parsed = sqlglot.parse(sql, dialect)
    except (sqlglot.errors.SqlglotError, RecursionError, ValueError) as error:
        raise QueryError(f"The query does not parse: {str(error).splitlines()[0][:200]}") from error
    statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1 or "\0" in sql:
        raise QueryError("The query is refused: give exactly one statement.")
    return statements[0]


def check_read_only(sql: str, dialect: str, is_pure: Callable[[str], bool]) -> None:
    """A function passes only if it is known to be harmless: one that the database's owner wrote may do anything."""
    statement = parse_one_statement(sql, dialect)
    if not isinstance(statement, exp.Query | exp.Values):
        raise QueryError("The query is refused: only SELECT is allowed.")
    for node in statement.walk():
        if isinstance(node, _WRITES):
            raise QueryError(f"The query is refused: its {node.key.upper()} clause does more than read.")
        if isinstance(node, exp.Func) and not _only_computes(node, is_pure):
            raise QueryError(f"The query is refused: {_name(node)[:60]}() is not known to be free of side effects.")
        if isinstance(node, exp.Table) and dialect == "duckdb" and _FILE_NAME.search(exp.table_name(node).strip('"')):
            raise QueryError("The query is refused: it names a file; use the loaded tables.")


def _name(function: exp.Func) -> str:
    return (function.name if isinstance(function, exp.Anonymous) else function.sql_name()).lower()


def _only_computes(function: exp.Func, is_pure: Callable[[str], bool]) -> bool:
    name, parent = _name(function), function.parent
    schema = parent.db if isinstance(parent, exp.Table) else ""
    if isinstance(parent, exp.Dot) and function is parent.expression:
        schema = parent.this.name or "?"
    if _REACHES_OUT.fullmatch(name) or schema.lower() not in ("", "pg_catalog"):
        return False
    return not isinstance(function, exp.Anonymous) or name in _HARMLESS or is_pure(name)
