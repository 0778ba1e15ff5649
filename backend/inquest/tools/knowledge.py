"""The run's view of the store, and the situation that docs and memory are matched against."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from inquest.domain.errors import BadInputError, SourceError
from inquest.domain.logs import LogPattern
from inquest.tools.logs import has_logs, log_index, log_survey
from inquest.tools.workspace import Workspace, once_per_run

if TYPE_CHECKING:
    from inquest.store.database import Database


def has_memory(workspace: Workspace) -> bool:
    if not workspace.incident.use_memory:
        return False
    from inquest.knowledge.memory import holds_anything
    from inquest.store.database import Database

    with closing(Database(workspace.config.environment)) as database:
        return holds_anything(database, workspace.project.name)


@once_per_run
def store(workspace: Workspace) -> "Database":
    from inquest.store.schema import open_database

    return workspace.cleanup.enter_context(closing(open_database(workspace.config.environment)))


def troubling_patterns(workspace: Workspace) -> list[LogPattern]:
    """Logs that cannot be read are reported by their own tool."""
    with suppress(BadInputError, SourceError):
        if has_logs(workspace) and len(log_index(workspace)):
            survey = log_survey(workspace)
            present = [p for p in survey.patterns if p.novelty != "vanished" and p.level not in ("debug", "info")]
            return [pattern for pattern in present if pattern.novelty != "chronic"] or present
    return []
