"""When the trouble really began, for an incident that is told from memory."""

from datetime import UTC, datetime

from inquest.tools.logs import log_index
from inquest.tools.workspace import Workspace


def measured_start(workspace: Workspace, remembered: datetime | None) -> datetime | None:
    """The start of the failures in the log files that lie nearest to the remembered time, or else that time."""
    from inquest.analysis.course import History

    if not workspace.incident.is_over or not workspace.project.logs or not len(index := log_index(workspace)):
        return remembered
    course = History(index).course(remembered.timestamp() if remembered else None, workspace.incident.description)
    return datetime.fromtimestamp(int(course.start), UTC) if course else remembered
