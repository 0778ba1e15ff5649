"""The project's own database."""

from inquest.domain.errors import SourceError
from inquest.settings.project import Project
from inquest.settings.section import secret_from
from inquest.sources.sql import Database, QueryLimits, database_at
from inquest.tools.workspace import Workspace, once_per_run


def has_database(workspace: Workspace) -> bool:
    return bool(workspace.project.db or workspace.project.db_env)


def database_of(project: Project) -> Database:
    url = secret_from(project.db_env) if project.db_env else project.db
    if url is None:
        raise SourceError("There is no database; pass --db.")
    return database_at(url, QueryLimits(project.ask.query_seconds, project.ask.query_rows))


@once_per_run
def database(workspace: Workspace) -> Database:
    return database_of(workspace.project)
