"""Measures of work that do not depend on the machine's speed.

The search reads them all. A test that asserts on one gets a copy of that function, so each must stand alone.
"""

import asyncio
import contextlib
import gc
import logging
import sqlite3
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock


@contextlib.contextmanager
def log_records() -> Iterator[list[logging.LogRecord]]:
    """Collect every logger's records, whether or not it propagates."""
    records: list[logging.LogRecord] = []
    deliver = logging.Logger.callHandlers

    def keep(logger: logging.Logger, record: logging.LogRecord) -> None:
        records.append(record)
        deliver(logger, record)

    with mock.patch.object(logging.Logger, "callHandlers", keep):
        yield records


@contextlib.contextmanager
def pauses() -> Iterator[list[float]]:
    """Collect the seconds that the code asks to sleep, and cut each sleep short."""
    asked: list[float] = []
    sleep, async_sleep = time.sleep, asyncio.sleep

    def shorten(seconds: float) -> float:
        asked.extend([seconds] if seconds > 0 else [])
        return min(seconds, 0.05)

    with (
        mock.patch("time.sleep", lambda seconds: sleep(shorten(seconds))),
        mock.patch("asyncio.sleep", lambda seconds, *result: async_sleep(shorten(seconds), *result)),
    ):
        yield asked


@contextlib.contextmanager
def sqlalchemy_queries() -> Iterator[list[str]]:
    """Collect the statements that are sent to the database."""
    from sqlalchemy import engine, event

    statements: list[str] = []

    def keep(_connection: Any, _cursor: Any, statement: str, *_: Any) -> None:
        statements.append(statement)

    event.listen(engine.Engine, "before_cursor_execute", keep)
    try:
        yield statements
    finally:
        event.remove(engine.Engine, "before_cursor_execute", keep)


@contextlib.contextmanager
def sqlalchemy_plans() -> Iterator[list[str]]:
    """Collect the database's plan for each query."""
    from sqlalchemy import engine, event

    plans: list[str] = []

    def explain(connection: Any, _cursor: Any, statement: str, parameters: Any, *_: Any) -> None:
        dialect = connection.dialect.name
        if statement.lstrip().upper().startswith("SELECT") and dialect in ("sqlite", "postgresql"):
            cursor = connection.connection.cursor()
            if dialect == "postgresql":
                cursor.execute("SET LOCAL enable_seqscan = off")  # Or it would ignore any index of a small table.
            cursor.execute(f"EXPLAIN {'QUERY PLAN' * (dialect == 'sqlite')} {statement}", parameters)
            plans.append("\n".join(row[-1] for row in cursor.fetchall()))

    event.listen(engine.Engine, "before_cursor_execute", explain)
    try:
        yield plans
    finally:
        event.remove(engine.Engine, "before_cursor_execute", explain)


@contextlib.contextmanager
def unreturned_connections() -> Iterator[list[Any]]:
    """Collect the connections that were taken from a pool and not given back."""
    from sqlalchemy import event, pool

    held: list[Any] = []

    # Holding the proxy keeps the garbage collector from returning a leaked connection by chance.
    def taken(_connection: Any, record: Any, proxy: Any) -> None:
        held.append((record, proxy))

    def returned(_connection: Any, record: Any) -> None:
        held[:] = [entry for entry in held if entry[0] is not record]

    event.listen(pool.Pool, "checkout", taken)
    event.listen(pool.Pool, "checkin", returned)
    try:
        yield held
    finally:
        event.remove(pool.Pool, "checkout", taken)
        event.remove(pool.Pool, "checkin", returned)


@contextlib.contextmanager
def django_queries() -> Iterator[list[str]]:
    """Collect the statements that are sent to the database."""
    from django.db import connection  # type: ignore[import-untyped]

    statements: list[str] = []

    def keep(execute: Any, statement: str, *rest: Any) -> Any:
        statements.append(statement)
        return execute(statement, *rest)

    with connection.execute_wrapper(keep):
        yield statements


@contextlib.contextmanager
def django_plans() -> Iterator[list[str]]:
    """Collect the database's plan for each query."""
    from django.db import connection

    plans: list[str] = []

    def explain(execute: Any, statement: str, parameters: Any, *rest: Any) -> Any:
        if statement.startswith("SELECT") and connection.vendor in ("sqlite", "postgresql"):
            if connection.vendor == "postgresql":
                execute("SET enable_seqscan = off", None, *rest)  # Or it would ignore any index of a small table.
            execute(f"{connection.ops.explain_query_prefix()} {statement}", parameters, *rest)
            plans.append("\n".join(row[-1] for row in rest[1]["cursor"].fetchall()))
        return execute(statement, parameters, *rest)

    with connection.execute_wrapper(explain):
        yield plans


@contextlib.contextmanager
def sqlite_statements() -> Iterator[dict[str, list[str]]]:
    """Collect the queries that are sent to SQLite, and its plan for each."""
    work: dict[str, list[str]] = {"queries": [], "plans": []}
    connect, traced = sqlite3.connect, []

    def trace(connection: sqlite3.Connection) -> sqlite3.Connection:
        def keep(statement: str) -> None:
            if statement.lstrip().upper().startswith("SELECT"):
                work["queries"].append(statement)
                cursor = connection.cursor()
                cursor.row_factory = None
                plan = cursor.execute(f"EXPLAIN QUERY PLAN {statement}").fetchall()
                work["plans"].append("\n".join(row[-1] for row in plan))

        with contextlib.suppress(sqlite3.ProgrammingError):
            connection.set_trace_callback(keep)
            traced.append(connection)
        return connection

    for existing in gc.get_objects():
        if issubclass(type(existing), sqlite3.Connection):
            trace(existing)
    with mock.patch("sqlite3.connect", lambda *arguments, **options: trace(connect(*arguments, **options))):
        yield work
    for connection in traced:
        with contextlib.suppress(sqlite3.ProgrammingError):
            connection.set_trace_callback(None)
