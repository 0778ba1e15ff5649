"""Read-only tools on the application's database."""

from typing import Annotated

from pydantic import Field

from inquest.domain.database import DatabaseSurvey
from inquest.domain.errors import SourceError
from inquest.sources.sql import Database, activity
from inquest.tools.database import database, has_database
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

_SCHEMA_LINES = 120
_LOCKS = "SELECT pid, pg_blocking_pids(pid), state, xact_start, query FROM pg_stat_activity"
_STATEMENTS = "SELECT query, calls, mean_exec_time FROM pg_stat_statements ORDER BY total_exec_time DESC"
_NO_HISTORY = "The extension pg_stat_statements is not installed, so only running statements are seen."


@tool("database", available=has_database)
def query_database(workspace: Workspace, sql: str, limit: Annotated[int, Field(ge=1, le=200)] = 30) -> ToolResult:
    """Run one SELECT on the application's database, as it is now."""
    found = database(workspace).query(sql)
    lines = [
        ", ".join(
            f"{column}={'NULL' if value is None else ' '.join(str(value).split())}" for column, value in row.items()
        )
        for row in found.rows[:limit]
    ]
    count = f"{len(lines)} of {'over ' if found.is_cut else ''}{len(found.rows)} rows"
    return ToolResult("\n".join([*lines, count]), count, sql, "ok" if lines else "empty")


@tool("database", available=has_database)
def describe_database(workspace: Workspace, containing: str = "") -> ToolResult:
    """List the database's tables, columns and indexes."""
    opened = database(workspace)
    lines = [line for line in opened.schema() if containing.lower() in line.lower()]
    count = f"{min(len(lines), _SCHEMA_LINES)} of {len(lines)} tables and indexes ({opened.dialect})"
    how_to_see = {"postgres": r"\d+ in psql", "sqlite": ".schema in sqlite3"}.get(opened.dialect, "DESCRIBE in duckdb")
    return ToolResult("\n".join([*lines[:_SCHEMA_LINES], count]), count, how_to_see, "ok" if lines else "empty")


@tool("database", available=has_database)
def explain_query(workspace: Workspace, sql: str) -> ToolResult:
    """Show a SELECT's plan, and so which indexes it uses, without running it."""
    plan = database(workspace).plan(sql)
    return ToolResult("\n".join(plan), f"A plan of {len(plan)} lines", f"EXPLAIN {sql}")


@tool("database", available=has_database)
def list_slow_queries(workspace: Workspace) -> ToolResult:
    """List PostgreSQL's running statements, and those that took the most time."""
    opened = _postgres(workspace)
    recorded = activity.recorded_statements(opened)
    lines = [slow.line for slow in [*activity.running_statements(opened), *(recorded or [])]]
    output = "\n".join(lines + [_NO_HISTORY] * (recorded is None))
    return ToolResult(output, f"{len(lines)} statements", _STATEMENTS, "ok" if lines else "empty")


@tool("database", available=has_database)
def list_locks(workspace: Workspace) -> ToolResult:
    """List the PostgreSQL sessions that block others now."""
    opened = _postgres(workspace)
    lines = [blocker.quote for blocker in activity.blockers(opened)]
    output = "\n".join([*(lines or ["No session waits for a lock."]), activity.connections(opened)])
    return ToolResult(output, f"{len(lines)} blocking sessions", _LOCKS)


@tool("database", available=has_database, for_model=False)
def survey_database(workspace: Workspace) -> ToolResult:
    """Look for lock waits and full table scans in the database."""
    opened = database(workspace)
    if opened.dialect != "postgres":
        found = f"The database has {len(opened.schema())} tables and indexes, and keeps no statistics."
        return ToolResult(found, found, "inquest doctor")
    survey = DatabaseSurvey(blockers=activity.blockers(opened))
    recorded = activity.recorded_statements(opened)
    statements = [*activity.running_statements(opened), *(recorded or [])]
    # Planning waits for a locked table like any other statement.
    survey.scans = [] if survey.blockers else activity.full_scans(opened, statements)
    lines = [activity.connections(opened), *(blocker.quote for blocker in survey.blockers)]
    lines += [*(scan.quote for scan in survey.scans), *(slow.line for slow in statements[:5])]
    summary = f"{len(survey.blockers)} blocking sessions, {len(survey.scans)} full scans"
    output = "\n".join(lines + [_NO_HISTORY] * (recorded is None))
    return ToolResult(output, summary, f"{_LOCKS}; {_STATEMENTS}; then EXPLAIN each statement", data=survey)


def _postgres(workspace: Workspace) -> Database:
    opened = database(workspace)
    if opened.dialect != "postgres":
        raise SourceError("Only PostgreSQL keeps statistics of locks and slow queries.")
    return opened
