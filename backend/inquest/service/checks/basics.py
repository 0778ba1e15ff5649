"""Git, the store, and the files that a project names."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from inquest.analysis.releases import find_release
from inquest.domain.errors import BadInputError, InquestError
from inquest.service.doctor import Finding
from inquest.service.inputs import check_settings, file_sources, require_readable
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
    yield from (_files(name, paths) for name, paths in file_sources(project).items())
    try:
        check_settings(project)
        for path in project.further_repos:
            if not path.is_dir():
                raise BadInputError(f"{path} does not exist; check `further_repos` in inquest.toml.")
    except InquestError as error:
        yield Finding(name="Settings", status="failed", detail=str(error))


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
    paths = {path for service in project.services.values() for path in (service.root, *service.shared)} - {"."}
    if absent := sorted(path for path in paths if not repository.text("ls-tree", commit, "--", path)):
        detail = f"{place} has no {', '.join(absent)} at {revision}"
        return Finding(name=name, status="warning", detail=detail, remedy="Mend the services' `root` and `shared`.")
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
