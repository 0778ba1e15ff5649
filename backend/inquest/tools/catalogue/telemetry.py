"""Tools that read metrics and traces."""

import math
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Annotated

from pydantic import Field

from inquest.analysis.telemetry.findings import Period, moment
from inquest.analysis.telemetry.summary import render_span, render_survey
from inquest.domain.errors import SourceError
from inquest.domain.incident import Gap
from inquest.domain.logs import LogRecord
from inquest.sources.telemetry.records import MetricSeries
from inquest.sources.times import parse_time
from inquest.tools.live import live_metrics, live_traces
from inquest.tools.logs import has_logs, log_index
from inquest.tools.telemetry import has_metrics, has_telemetry, has_traces, telemetry
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

LOG_SECONDS = 1800
MAX_LOG_RECORDS = 50_000

Limit = Annotated[int, Field(ge=1, le=100)]
Offset = Annotated[int, Field(ge=0)]


@tool("metrics", available=has_telemetry)
def rank_services(workspace: Workspace) -> ToolResult:
    """Whether the reported symptom shows in metrics and traces, and the services most likely at fault."""
    from inquest.analysis.telemetry.survey import survey_telemetry

    found = telemetry(workspace)
    if not found.coverage:
        raise SourceError(" ".join(gap.why for gap in found.gaps[:3]) or "There are no metrics or traces to read.")
    description = " ".join(filter(None, (workspace.incident.description, workspace.incident.service)))
    survey = survey_telemetry(found, description, workspace.window, lambda period: _logs_around(workspace, period))
    gaps = list(found.gaps)
    if survey.symptom_is_real is None:
        gaps.append(Gap(what="Metrics and traces neither show nor rule out the symptom", why=survey.symptom_quote))
    quotes = " ".join([survey.symptom_quote, *(quote for ranked in survey.ranking[:3] for quote in ranked.quotes)])
    quoted = [series for series in found.series if series.service in quotes and series.name in quotes]
    return ToolResult(
        output=render_survey(survey),
        summary=f"Most suspect is {survey.ranking[0].service}" if survey.ranking else survey.symptom_quote,
        how_to_see="; ".join(filter(None, (_metric_sources(workspace, quoted), _trace_sources(workspace)))),
        data=survey,
        gaps=gaps,
    )


@tool("metrics", available=has_metrics)
def query_metrics(
    workspace: Workspace,
    service: str = "",
    metric: str = "",
    since: str | None = None,
    until: str | None = None,
    limit: Limit = 10,
    offset: Offset = 0,
) -> ToolResult:
    """Series whose service (or host) and name contain these words, with their values. Times are ISO."""
    from inquest.analysis.telemetry.excerpts import series_lines

    every = telemetry(workspace).series
    chosen = [s for s in every if _has(f"{s.service} {s.host or ''}", service) and _has(f"{s.name} {s.labels}", metric)]
    onset = workspace.window.since.timestamp() if workspace.window.since else None
    lines = series_lines(chosen, _period(workspace, since, until), onset)
    known = f"Services: {_listed(s.service for s in every)}. Metrics: {_listed(s.name for s in every)}."
    return _page(
        "series", lines[offset : offset + limit], len(lines), offset, known, _metric_sources(workspace, chosen)
    )


@tool("traces", available=has_traces)
def search_traces(
    workspace: Workspace,
    service: str = "",
    operation: str = "",
    trace_id: str = "",
    failed: bool = False,
    min_duration_ms: float = 0,
    since: str | None = None,
    until: str | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> ToolResult:
    """Matching spans, slowest first; with `trace_id`, that trace's spans in order. Times are ISO."""
    every, period = telemetry(workspace).spans, _period(workspace, since, until)
    spans = [
        span
        for span in every
        if trace_id in ("", span.trace_id)
        and period.since <= span.start <= period.until
        and span.duration_ms >= min_duration_ms
        and (span.error or not failed)
        and _has(span.service, service)
        and _has(span.operation, operation)
    ]
    spans.sort(key=lambda span: span.start if trace_id else -span.duration_ms)
    lines = list(map(render_span, spans[offset : offset + limit]))
    known = f"Services: {_listed(span.service for span in every)}."
    return _page("spans", lines, len(spans), offset, known, _trace_sources(workspace))


def _logs_around(workspace: Workspace, period: Period) -> list[LogRecord]:
    """The records nearest to the onset, from both sides of it."""
    if not has_logs(workspace):
        return []
    index, onset = log_index(workspace), moment(period.since)
    before = deque(index.records(since=moment(period.since - LOG_SECONDS), until=onset), MAX_LOG_RECORDS)
    after = index.records(since=onset, until=moment(min(period.until, period.since + LOG_SECONDS)))
    return [*(record for record in before if record.time != onset), *islice(after, MAX_LOG_RECORDS)]


def _period(workspace: Workspace, since: str | None, until: str | None) -> Period:
    start, end = (parse_time(text, None, workspace.window.since) if text else None for text in (since, until))
    return Period(start.timestamp() if start else -math.inf, end.timestamp() if end else math.inf)


def _has(name: str, part: str) -> bool:
    return part.lower() in name.lower()


def _listed(names: Iterable[str]) -> str:
    distinct = sorted(set(names) - {""})
    return ", ".join(distinct[:30]) + (f" and {len(distinct) - 30} more" if len(distinct) > 30 else "")


def _page(things: str, lines: list[str], total: int, offset: int, known: str, how_to_see: str) -> ToolResult:
    if not lines:
        summary = f"{total:,} {things} match" + (", none past that offset" if total else "")
        return ToolResult(f"{summary}. {known}", summary, how_to_see, status="empty")
    summary = f"{things.capitalize()} {offset + 1:,} to {offset + len(lines):,} of {total:,} that match"
    return ToolResult("\n".join([summary, *lines]), summary, how_to_see)


def _metric_sources(workspace: Workspace, series: list[MetricSeries]) -> str:
    files = [f"the quoted series in {path}" for path in workspace.project.metrics]
    queries = sorted({one.query for one in series if one.query})[:5]
    return "; ".join([*files, *(reading.how_to_see for reading in live_metrics(workspace).readings), *queries])


def _trace_sources(workspace: Workspace) -> str:
    files = [f"the quoted trace id in {path}" for path in workspace.project.traces]
    return "; ".join([*files, *(reading.how_to_see for reading in live_traces(workspace).readings)])
