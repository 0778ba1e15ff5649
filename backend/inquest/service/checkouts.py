"""Which configured project a checkout belongs to."""

import os
import re
from pathlib import Path

from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.sources.git import GitRepository, run_git


def project_of_checkout(config: Config, checkout: Path) -> Project | None:
    """None where each project has another repository: their tests, logs and forge would all be wrong for this one."""
    first = config.project()
    if not any(project.repo or project.url for project in config.projects.values()):
        return first
    repository = GitRepository(checkout)
    remotes = repository.text("config", "--get-regexp", r"^remote\..*\.url$", accept=(0, 1)).splitlines()
    addresses = {_address(line.partition(" ")[2]) for line in remotes} | {_address(str(repository.path))}
    for project in config.projects.values():
        if project.repo and project.repo.is_dir() and _history(project.repo) == _history(checkout):
            return project
        if project.url and _address(project.url) in addresses:
            return project
    return None if first.repo or first.url else first


def _history(checkout: Path) -> Path | None:
    """The folder that a repository's subfolders and worktrees have in common."""
    found = run_git(checkout, "rev-parse", "--git-common-dir", accept=(0, 128)).strip()
    return (checkout / os.fsdecode(found)).resolve() if found else None


def _address(url: str) -> str:
    """The same for the SSH and the HTTPS address of a repository."""
    return re.sub(r"^(?:\w+://)?(?:[^/@]*@)?|(?:\.git)?/?$", "", url.lower()).replace(":", "/")
