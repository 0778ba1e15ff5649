"""The run's laboratory, scoped to the service that the incident is about."""

import tempfile
from pathlib import Path

from inquest.domain.events import Noted
from inquest.lab.bench import Bench
from inquest.lab.laboratory import Laboratory
from inquest.lab.sandbox.choice import open_sandbox
from inquest.tools.repository import deployed_revision, repository
from inquest.tools.workspace import Workspace, once_per_run


def laboratory(workspace: Workspace) -> Laboratory:
    """Raises SourceError when there is no working sandbox."""
    opened, key = _laboratories(workspace), (workspace.service, deployed_revision(workspace))
    if key not in opened:
        opened[key] = _open(workspace)
    return opened[key]


@once_per_run
def _laboratories(workspace: Workspace) -> dict[tuple[str | None, str], Laboratory]:
    return {}


def _open(workspace: Workspace) -> Laboratory:
    project, environment, repo = workspace.project, workspace.config.environment, repository(workspace)
    only_service = next(iter(project.services.values())) if len(project.services) == 1 else None
    service = project.services.get(workspace.service or "", only_service)
    settings = (service and service.lab) or project.lab
    python = project.python.absolute() if project.python else None
    sandbox = open_sandbox(environment, settings, repo.path, python, workspace.is_cancelled)
    if python and not sandbox.host_python:
        workspace.emit(Noted(text=f"Docker cannot use {python}, so the lab builds an environment of its own."))
    scratch = tempfile.TemporaryDirectory(prefix="inquest-lab-", ignore_cleanup_errors=True)
    bench = Bench(
        repo,
        sandbox,
        settings,
        Path(workspace.cleanup.enter_context(scratch)),
        service.root if service else None,
        service.shared if service else (),
        workspace.emit,
        workspace.is_cancelled,
    )
    test_command = (service and service.test_command) or project.test_command
    return Laboratory(bench, deployed_revision(workspace), test_command, environment.cache)
