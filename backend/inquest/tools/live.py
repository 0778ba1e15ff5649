"""The run's readings of the live sources. They are fetched in parallel, and a failure becomes a gap."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from inquest.domain.logs import LogRecord
from inquest.sources.live.readers import Reader, log_readers, metric_readers, topology_readers, trace_readers
from inquest.sources.live.readings import Period, Readings
from inquest.sources.telemetry.records import MetricSeries, Span
from inquest.tools.workspace import Workspace, once_per_run

Item = TypeVar("Item")


def live_period(workspace: Workspace) -> Period:
    """The trouble, as far as it is known, and a baseline before it."""
    sources, now = workspace.project.sources, datetime.now(UTC)
    length = timedelta(minutes=sources.window_minutes)
    since = workspace.window.since or workspace.incident.since
    until = workspace.window.until or workspace.incident.until or (since + length if since else now)
    end = min(until, now)
    start = min(since or end - length, end) - timedelta(minutes=sources.baseline_minutes)
    return Period(start.replace(microsecond=0), end.replace(microsecond=0) + timedelta(seconds=1))


def has_live_logs(workspace: Workspace) -> bool:
    return bool(_log_readers(workspace))


def has_live_metrics(workspace: Workspace) -> bool:
    return workspace.project.sources.prometheus is not None


def has_live_traces(workspace: Workspace) -> bool:
    return workspace.project.sources.jaeger is not None


@once_per_run
def live_logs(workspace: Workspace) -> Readings[LogRecord]:
    return _read_all(_log_readers(workspace))


@once_per_run
def live_metrics(workspace: Workspace) -> Readings[MetricSeries]:
    return _read_all(metric_readers(workspace.project.sources, live_period(workspace)))


@once_per_run
def live_traces(workspace: Workspace) -> Readings[Span]:
    return _read_all(trace_readers(workspace.project.sources, live_period(workspace)))


@once_per_run
def live_topology(workspace: Workspace) -> Readings[tuple[str, str]]:
    return _read_all(topology_readers(workspace.project.sources, live_period(workspace)))


def _log_readers(workspace: Workspace) -> list[Reader[LogRecord]]:
    return log_readers(workspace.project.sources, live_period(workspace), bool(workspace.project.logs))


def _read_all(readers: list[Reader[Item]]) -> Readings[Item]:
    with ThreadPoolExecutor(max(1, len(readers))) as threads:
        results = list(threads.map(Reader.read, readers))
    return Readings(
        [reading for result in results for reading in result.readings],
        [gap for result in results for gap in result.gaps],
    )
