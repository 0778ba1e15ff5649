"""The run's repository and its deployed revision."""

from inquest.domain.errors import SourceError
from inquest.sources.git import GitRepository
from inquest.tools.workspace import Workspace, once_per_run


def has_repository(workspace: Workspace) -> bool:
    return workspace.project.repo is not None


@once_per_run
def repository(workspace: Workspace) -> GitRepository:
    if workspace.project.repo is None:
        raise SourceError("No repository was given; pass --repo.")
    return GitRepository(workspace.project.repo)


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
