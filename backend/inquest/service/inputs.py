"""Checks what an investigation is given, before anything is stored."""

import os
from datetime import datetime
from pathlib import Path

from inquest.analysis.releases import find_release
from inquest.domain.errors import BadInputError
from inquest.domain.incident import Incident
from inquest.domain.masking import mask
from inquest.settings.project import Project
from inquest.sources.git import GitRepository
from inquest.sources.times import parse_time, zone_named

MAX_TEXT_CHARACTERS = 20_000


def checked_text(text: str, what: str) -> str:
    """A person's words, fit to be stored and sent to a model."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise BadInputError(
            f"The {what} is over {MAX_TEXT_CHARACTERS:,} characters; shorten it, and attach logs as files."
        )
    cleaned = text.replace("\0", "").encode(errors="replace").decode().strip()
    if not cleaned:
        raise BadInputError(f"The {what} is empty; say in a sentence what you see.")
    return mask(cleaned)


def describe_incident(
    description: str, project: Project, since: str | None = None, until: str | None = None
) -> Incident:
    start, end = parse_window(project, since, until)
    return Incident(description=checked_text(description, "description"), project=project.name, since=start, until=end)


def parse_window(project: Project, since: str | None, until: str | None) -> tuple[datetime | None, datetime | None]:
    zone = zone_named(project.timezone)
    start, end = (parse_time(text, zone) if text else None for text in (since, until))
    if start and end and end <= start:
        raise BadInputError(f"The end ({until}) is not after the start ({since}); swap or mend them.")
    return start, end


def check_project(project: Project) -> None:
    """Refuse a source that is not there. What is there but turns out unreadable becomes a gap in the report."""
    check_settings(project)
    for name, paths in file_sources(project).items():
        for path in paths:
            require_readable(name, path)
    if project.repo and not project.url:
        _check_repository(project.repo, project.revision)


def file_sources(project: Project) -> dict[str, list[Path]]:
    return {"logs": project.logs, "metrics": project.metrics, "traces": project.traces, "docs": project.docs}


def check_settings(project: Project) -> None:
    zone_named(project.timezone)
    for name, file in {"topology": project.topology, "repro": project.repro, "python": project.python}.items():
        if file:
            require_readable(name, file)
            if not file.is_file():
                raise BadInputError(f"{file} is not a file; name the file itself in {_setting(name)}.")
    if project.python and not os.access(project.python, os.X_OK):
        raise BadInputError(
            f"{project.python} is not executable; name an interpreter such as .venv/bin/python in {_setting('python')}."
        )


def require_readable(name: str, path: Path) -> None:
    try:
        path.stat()
    except FileNotFoundError:
        raise BadInputError(f"{path} does not exist; check {_setting(name)}.") from None
    except OSError as error:
        raise BadInputError(f"{path} cannot be read ({error.strerror}); check {_setting(name)}.") from error
    if not os.access(path, os.R_OK):
        raise BadInputError(f"{path} cannot be read; check its permissions.")


def _setting(name: str) -> str:
    return f"--{name}, or `{name}` in inquest.toml"


def _check_repository(path: Path, revision: str | None) -> None:
    require_readable("repo", path)
    repository = GitRepository(path)
    if revision and not find_release(repository, revision):
        raise BadInputError(f"{path} has no revision {revision!r}; fetch it, or pass another --revision.")
