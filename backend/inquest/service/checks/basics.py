"""Git, the store, and the files that a project names."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from inquest.analysis.releases import find_release
from inquest.domain.errors import InquestError
from inquest.service.doctor import Finding
from inquest.service.inputs import require_readable
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.sources.git import GitRepository, run_git
from inquest.store.schema import open_database
from inquest.tools.repository import refreshed_mirror

_LOW_SPACE_BYTES = 1 << 30


def check(config: Config) -> Iterator[Finding]:
    try:
        yield Finding(name="Git", status="ok", detail=run_git(Path("/"), "--version").decode().strip())
    except InquestError as error:
        yield Finding(name="Git", status="failed", detail=str(error))
    try:
        with closing(open_database(config.environment)) as database:
            yield Finding(name="Store", status="ok", detail=database.location)
    except InquestError as error:
        yield Finding(name="Store", status="failed", detail=str(error))
    home = config.environment.home
    if home.is_dir() and (free := shutil.disk_usage(home).free) < _LOW_SPACE_BYTES:
        yield Finding(
            name="Disk", status="warning", detail=f"{free >> 20} MB free in {home}", remedy="Free some space."
        )


def check_project(config: Config, project: Project) -> Iterator[Finding]:
    yield _repository(config, project)
    for name, paths in {
        "logs": project.logs,
        "metrics": project.metrics,
        "traces": project.traces,
        "docs": project.docs,
    }.items():
        yield _files(name, paths)


def _repository(config: Config, project: Project) -> Finding:
    name = "Repository"
    place = project.url or project.repo
    if place is None:
        return Finding(name=name, status="off", detail="None given", remedy="Pass --repo, or run `inquest init`.")
    try:
        repository = GitRepository(refreshed_mirror(config, project) if project.url else Path(place))
    except InquestError as error:
        return Finding(name=name, status="failed", detail=str(error))
    revision = project.revision or "HEAD"
    if not (commit := find_release(repository, revision)):
        detail = f"{place} has no commit {revision}"
        return Finding(
            name=name, status="failed", detail=detail, remedy="Commit or fetch it, or name another revision."
        )
    if repository.is_shallow:
        detail = f"{place} is a shallow clone, so older commits cannot be examined"
        return Finding(name=name, status="warning", detail=detail, remedy="Run `git fetch --unshallow`.")
    return Finding(name=name, status="ok", detail=f"{place} at {revision} ({commit[:8]})")


def _files(setting: str, paths: list[Path]) -> Finding:
    name = "Docs" if setting == "docs" else f"{setting.removesuffix('s').capitalize()} files"
    if not paths:
        return Finding(
            name=name,
            status="off",
            detail="None given",
            remedy=f"Pass --{setting}, or set `{setting}` in inquest.toml.",
        )
    try:
        for path in paths:
            require_readable(setting, path)
    except InquestError as error:
        return Finding(name=name, status="failed", detail=str(error))
    return Finding(name=name, status="ok", detail=", ".join(map(str, paths)))
