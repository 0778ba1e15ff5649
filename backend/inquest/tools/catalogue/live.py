"""Queries in a live source's own language, for what the survey's reading does not hold."""

from dataclasses import replace
from datetime import UTC, datetime
from statistics import fmean
from typing import Annotated

from pydantic import Field

from inquest.domain.errors import BadInputError
from inquest.domain.incident import Gap
from inquest.sources.live.prometheus import run_query, step_seconds
from inquest.sources.live.readers import log_services
from inquest.sources.live.readings import Period, from_iso, iso
from inquest.sources.telemetry.records import MetricSeries
from inquest.tools.live import has_live_metrics, live_period
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

_MAX_SERIES = 20
_STRETCHES = 8


@tool("metrics", available=has_live_metrics)
def query_prometheus(
    workspace: Workspace, query: str, since: datetime | None = None, until: datetime | None = None
) -> ToolResult:
    """Run a PromQL range query. The period is the incident's and its baseline, unless one is given."""
    settings, period = workspace.project.sources.prometheus, _period(workspace, since, until)
    assert settings is not None
    found = run_query(settings, query, period)
    highest = sorted(found.items, key=lambda series: -max(value for _, value in series.points))[:_MAX_SERIES]
    summary = f"{len(highest)} of {len(found.items)} series, the highest first"
    how_to_see = f"Prometheus at {settings.url}: {query} {period}, step {step_seconds(period)}s"
    return _result("Prometheus", list(map(_describe, highest)), summary, how_to_see, found.notices)


@tool("logs", available=lambda workspace: log_services(workspace.project.sources))
def query_log_service(
    workspace: Workspace,
    query: str,
    service: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    limit: Annotated[int, Field(ge=1, le=200)] = 20,
) -> ToolResult:
    """Query a log service (Loki, Elasticsearch, OpenSearch, SigNoz, Datadog or Dynatrace) in its own language."""
    services = {found.name.lower(): found for found in log_services(workspace.project.sources)}
    chosen = services.get(service.lower()) if service else next(iter(services.values()))
    if chosen is None:
        raise BadInputError(f"There is no log service {service!r}; use one of: {', '.join(services)}.")
    source, period = replace(chosen, query=query), _period(workspace, since, until)
    found = source.search(period, limit)
    summary = f"{'The first' if found.more else 'All'} {len(found.items)} records from {source.name}"
    return _result(source.name, [record.raw for record in found.items], summary, source.describe(period), found.notices)


def _period(workspace: Workspace, since: datetime | None, until: datetime | None) -> Period:
    usual = live_period(workspace)
    start = from_iso(since.isoformat()) if since else usual.start
    end = from_iso(until.isoformat()) if until else usual.end
    if start >= end:
        raise BadInputError(f"The period {Period(start, end)} is empty; give since and until, in that order.")
    return Period(start, end)


def _result(source: str, lines: list[str], summary: str, how_to_see: str, notices: list[str]) -> ToolResult:
    gaps = [Gap(what=f"{source} was read in part", why=notice) for notice in notices]
    if not lines:
        return ToolResult("", f"Nothing matched in {source}", how_to_see, "empty", gaps=gaps)
    return ToolResult("\n".join([summary, *notices, *lines]), summary, how_to_see, gaps=gaps)


def _describe(series: MetricSeries) -> str:
    points = series.points
    size = -(-len(points) // _STRETCHES)
    means = [fmean(value for _, value in points[start : start + size]) for start in range(0, len(points), size)]
    peak_time, peak = max(points, key=lambda point: point[1])
    name = " ".join(filter(None, [series.service, series.host, series.name, series.labels]))
    return (
        f"{name}: {', '.join(f'{mean:.4g}' for mean in means)} (means from {_time(points[0][0])} to "
        f"{_time(points[-1][0])}); peak {peak:.4g} at {_time(peak_time)}"
    )


def _time(seconds: float) -> str:
    return iso(datetime.fromtimestamp(int(seconds), UTC))
