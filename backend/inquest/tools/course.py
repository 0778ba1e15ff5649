"""When the trouble really began and ended, for an incident that is told from memory."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from inquest.tools.logs import log_index
from inquest.tools.workspace import Workspace, once_per_run

if TYPE_CHECKING:
    from inquest.analysis.course import Course, History


def measured_start(workspace: Workspace, remembered: datetime | None) -> datetime | None:
    """The start of the failures in the log files that lie nearest to the remembered time, or else that time."""
    course = _course(workspace, remembered)
    return datetime.fromtimestamp(int(course.start), UTC) if course else remembered


def measured_end(workspace: Workspace, start: datetime | None) -> datetime | None:
    """The healthy hours after a recovery would dilute every rate."""
    course = _course(workspace, start)
    is_after = course and start and course.end > start.timestamp()
    return datetime.fromtimestamp(int(course.end) + 1, UTC) if course and is_after and course.is_end_seen else None


def _course(workspace: Workspace, near: datetime | None) -> "Course | None":
    if not workspace.incident.is_over or not workspace.project.logs or not len(log_index(workspace)):
        return None
    return _history(workspace).course(near.timestamp() if near else None, workspace.incident.description)


@once_per_run
def _history(workspace: Workspace) -> "History":
    from inquest.analysis.course import History

    return History(log_index(workspace))
