"""The run's metrics, traces and call graph, from files and live sources, read once."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from inquest.domain.errors import BadInputError, CancelledError
from inquest.domain.incident import Gap
from inquest.sources.telemetry.metrics import read_metrics
from inquest.sources.telemetry.records import Telemetry, Topology
from inquest.sources.telemetry.topology import read_topology
from inquest.sources.telemetry.traces import read_traces
from inquest.sources.text import expand_paths
from inquest.tools.live import has_live_metrics, has_live_traces, live_metrics, live_topology, live_traces
from inquest.tools.workspace import Workspace, once_per_run

Content = TypeVar("Content")


def has_metrics(workspace: Workspace) -> bool:
    return bool(workspace.project.metrics) or has_live_metrics(workspace)


def has_traces(workspace: Workspace) -> bool:
    return bool(workspace.project.traces) or has_live_traces(workspace)


def has_telemetry(workspace: Workspace) -> bool:
    return has_metrics(workspace) or has_traces(workspace)


@once_per_run
def telemetry(workspace: Workspace) -> Telemetry:
    """A source that cannot be read is a gap, and costs none of the others."""
    found = Telemetry()
    _add_files(workspace, found)
    _add_live(workspace, found)
    return found


def _add_files(workspace: Workspace, found: Telemetry) -> None:
    project = workspace.project

    def each(paths: list[Path], read: Callable[[Path], Content]) -> Iterator[tuple[str, Content]]:
        for path in expand_paths(paths):
            if workspace.is_cancelled():
                raise CancelledError("The run was cancelled.")
            try:
                yield str(path), read(path)
            except BadInputError as error:
                found.gaps.append(Gap(what=f"Could not read {path.name}", why=str(error)))

    for source, (series, notes) in each(project.metrics, lambda path: read_metrics(path, project.timezone)):
        found.add_series(source, series)
        found.assumptions += [f"{source}: {note}" for note in notes]
    for source, (spans, notes) in each(project.traces, lambda path: read_traces(path, project.timezone)):
        found.add_spans(source, spans)
        found.assumptions += [f"{source}: {note}" for note in notes]
    for _, topology in each([project.topology] if project.topology else [], read_topology):
        found.add_topology(topology)


def _add_live(workspace: Workspace, found: Telemetry) -> None:
    metrics, traces, calls = live_metrics(workspace), live_traces(workspace), live_topology(workspace)
    for series in metrics.readings:
        found.add_series(series.source, series.items)
    for spans in traces.readings:
        found.add_spans(spans.source, spans.items)
    found.add_topology(Topology({call for reading in calls.readings for call in reading.items}))
    found.gaps += metrics.gaps + traces.gaps + calls.gaps
