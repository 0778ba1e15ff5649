"""PostgreSQL's own statistics: who waits for whom, what is slow, and what reads whole tables."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from inquest.domain.database import Blocker, FullScan
from inquest.sources.sql.database import Database, QueryError

LARGE_TABLE_ROWS = 10_000

_ONE_LINE = r"left(regexp_replace({}, '\s+', ' ', 'g'), 2000)"
_BLOCKERS = f"""
WITH RECURSIVE waits AS (
  SELECT pid AS waiter, unnest(pg_blocking_pids(pid)) AS holder FROM pg_stat_activity WHERE datname = current_database()
), chains AS (
  SELECT waiter, holder FROM waits UNION SELECT c.waiter, w.holder FROM chains c JOIN waits w ON w.waiter = c.holder
)
SELECT a.pid, coalesce(a.state, 'not visible') AS state,
       coalesce(extract(epoch FROM now() - a.xact_start)::int, 0) AS seconds,
       {_ONE_LINE.format("a.query")} AS statement, count(DISTINCT c.waiter) AS waiting,
       (SELECT string_agg(DISTINCT r.relname, ',') FROM pg_locks l JOIN pg_class r ON r.oid = l.relation
        WHERE l.pid = a.pid AND r.relkind IN ('r', 'p') AND r.relname !~ '^pg_') AS tables
FROM chains c JOIN pg_stat_activity a ON a.pid = c.holder
WHERE c.holder NOT IN (SELECT waiter FROM waits)
GROUP BY a.pid, a.state, a.xact_start, a.query ORDER BY waiting DESC
"""
_RECORDED = f"""
SELECT {_ONE_LINE.format("query")} AS statement, calls, round(mean_exec_time::numeric, 1) AS mean_ms
FROM pg_stat_statements
WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND query !~* '\\mpg_|^explain|inquest'
ORDER BY total_exec_time DESC LIMIT 10
"""
_RUNNING = f"""
SELECT {_ONE_LINE.format("query")} AS statement, count(*) AS sessions,
       round(max(extract(epoch FROM now() - query_start))::numeric, 1) AS seconds
FROM pg_stat_activity
WHERE datname = current_database() AND state = 'active' AND backend_type = 'client backend'
  AND application_name <> 'inquest'
GROUP BY 1 ORDER BY 3 DESC LIMIT 10
"""
_CONNECTIONS = """
SELECT count(*) AS used, current_setting('max_connections') AS most,
       count(*) FILTER (WHERE state LIKE 'idle in transaction%') AS idle
FROM pg_stat_activity WHERE datname IS NOT NULL
"""
_SIZES = (
    f"SELECT relname, reltuples::bigint AS rows FROM pg_class WHERE relkind = 'r' AND reltuples >= {LARGE_TABLE_ROWS}"
)
_FILTERED_SCAN = re.compile(r"Seq Scan on (\w+).* rows=(\d+) .*\n\s+Filter: (.*)")
_SELECTIVE = 0.02


@dataclass
class SlowStatement:
    statement: str
    line: str


def blockers(database: Database) -> list[Blocker]:
    found = []
    for row in _rows(database, _BLOCKERS):
        tables = row["tables"].split(",") if row["tables"] else []
        quote = (
            f"Session {row['pid']} ({row['state']}, transaction open for {row['seconds']} s) blocks {row['waiting']} "
            f"other(s); it holds locks on {', '.join(tables) or 'no table'}; "
            f"its last statement: {row['statement'][:200]}"
        )
        found.append(Blocker.model_validate(row | {"tables": tables, "quote": quote}))
    return found


def connections(database: Database) -> str:
    [row] = _rows(database, _CONNECTIONS)
    return f"{row['used']} of {row['most']} connections are in use, {row['idle']} of them idle in a transaction."


def running_statements(database: Database) -> list[SlowStatement]:
    return [
        SlowStatement(
            row["statement"],
            f"Running for {row['seconds']} s in {row['sessions']} session(s): {row['statement'][:300]}",
        )
        for row in _rows(database, _RUNNING)
    ]


def recorded_statements(database: Database) -> list[SlowStatement] | None:
    """Those that took the most time in all. None without the extension pg_stat_statements."""
    try:
        rows = _rows(database, _RECORDED)
    except QueryError as error:
        if "pg_stat_statements" in str(error):
            return None
        raise
    return [
        SlowStatement(row["statement"], f"{row['calls']} calls of {row['mean_ms']} ms: {row['statement'][:300]}")
        for row in rows
    ]


def full_scans(database: Database, statements: list[SlowStatement]) -> list[FullScan]:
    sizes = {row["relname"]: row["rows"] for row in _rows(database, _SIZES)}
    found: dict[tuple[str, str], FullScan] = {}
    for slow in statements:
        # Writes are refused, and a statement that the statistics cut short does not parse.
        with suppress(QueryError):
            for table, kept, condition in _FILTERED_SCAN.findall("\n".join(database.plan(slow.statement))):
                if int(kept) < sizes.get(table, 0) * _SELECTIVE:
                    scan = f"Seq Scan on {table} (about {sizes[table]} rows) with Filter: {condition}"
                    quote = f"{scan}, in: {slow.statement[:200]}"
                    found.setdefault(
                        (table, condition), FullScan(table=table, condition=condition, rows=sizes[table], quote=quote)
                    )
    return list(found.values())


def _rows(database: Database, sql: str) -> list[dict[str, Any]]:
    return database.run_unchecked(sql).rows
