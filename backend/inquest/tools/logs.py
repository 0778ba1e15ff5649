"""The run's logs, parsed once."""

from typing import TYPE_CHECKING

from inquest.domain.errors import CancelledError
from inquest.domain.logs import LogSurvey
from inquest.tools.live import has_live_logs, live_logs
from inquest.tools.workspace import Workspace, once_per_run

if TYPE_CHECKING:
    from inquest.analysis.logs.index import LogIndex


def has_logs(workspace: Workspace) -> bool:
    return bool(workspace.project.logs) or has_live_logs(workspace)


@once_per_run
def log_index(workspace: Workspace) -> "LogIndex":
    from inquest.analysis.logs.index import LogIndex

    def stop_if_cancelled(_: int) -> None:
        if workspace.is_cancelled():
            raise CancelledError("The run was cancelled.")

    index = workspace.cleanup.enter_context(LogIndex(workspace.project.timezone))
    index.add_files(workspace.project.logs, workspace.incident.since, stop_if_cancelled)
    live = live_logs(workspace)
    for reading in live.readings:
        index.add_records(reading.source, reading.items)
    index.gaps += live.gaps
    return index


@once_per_run
def log_survey(workspace: Workspace) -> LogSurvey:
    from inquest.analysis.logs.survey import survey_logs
    from inquest.analysis.logs.zones import line_up

    if workspace.window.since and not has_live_logs(workspace):
        line_up(log_index(workspace), workspace.window.since)
    return survey_logs(log_index(workspace), workspace.window)
