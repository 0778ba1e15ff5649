"""The run's repository and its deployed revision."""

from pathlib import Path

from inquest.domain.errors import SourceError
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.settings.section import secret_from
from inquest.sources.git import GitRepository
from inquest.sources.mirror import Mirror
from inquest.tools.workspace import Workspace, once_per_run


def has_repository(workspace: Workspace) -> bool:
    return bool(workspace.project.repo or workspace.project.url)


@once_per_run
def repository(workspace: Workspace) -> GitRepository:
    if url := workspace.project.url:
        failure, mirror = refresh_failure(workspace), Mirror(url, workspace.config.environment.cache)
        if not mirror.is_filled:
            raise SourceError(failure)
        return GitRepository(mirror.path)
    if workspace.project.repo is None:
        raise SourceError("No repository was given; pass --repo.")
    return GitRepository(workspace.project.repo)


@once_per_run
def refresh_failure(workspace: Workspace) -> str | None:
    """Why the project's mirror could not be brought up to date for this run."""
    try:
        if workspace.project.url:
            refreshed_mirror(workspace.config, workspace.project)
    except SourceError as error:
        return str(error)
    return None


def refreshed_mirror(config: Config, project: Project) -> Path:
    assert project.url, "Only a project with a URL has a mirror"
    mirror = Mirror(project.url, config.environment.cache)
    mirror.refresh(secret_from(project.url_token_env) if project.url_token_env else None)
    return mirror.path


def deployed_revision(workspace: Workspace) -> str:
    named = workspace.incident.revision or workspace.project.revision or "HEAD"
    revision = workspace.revision or repository(workspace).resolve(named)
    if revision is None:
        raise SourceError(f"The repository has no commit {named}; commit the code, or pass --revision.")
    return revision


def service_paths(workspace: Workspace) -> list[str]:
    """The paths whose changes can affect the service under investigation. Empty means all."""
    service = workspace.project.services.get(workspace.service or "")
    return [service.root, *service.shared] if service else []
