"""Drafts a project's table for inquest.toml, and adds it to the file."""

import codecs
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tomlkit
from pydantic import ValidationError

from inquest.domain.errors import BadInputError, SourceError
from inquest.lab.outline.needs import Needs, find_needs
from inquest.lab.outline.services import Tree, find_services, name_services
from inquest.lab.trees import Trees
from inquest.service.inputs import require_readable
from inquest.settings.config import Config
from inquest.settings.project import Project, Service
from inquest.sources.git import GitRepository
from inquest.sources.mirror import is_git_url, repository_name
from inquest.tools.repository import refreshed_mirror

_WIDE_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Draft:
    project: Project
    needs: dict[str, Needs]
    """By service."""

    @property
    def toml(self) -> str:
        table = self.project.model_dump(mode="json", exclude_defaults=True, exclude={"name"})
        for holder in (table, *table.get("services", {}).values()):
            if servers := holder.get("lab", {}).get("services"):
                holder["lab"]["services"] = _on_one_line(servers)
        return tomlkit.dumps({"projects": {self.project.name: table}})


def draft_project(
    config: Config, location: str, name: str | None, logs: Sequence[Path], token_env: str | None
) -> Draft:
    for path in logs:
        require_readable("logs", path)
    project, repository = _open(config, location, token_env)
    project.name = name or repository_name(project.url or str(repository.path))
    project.logs = [path.absolute() for path in logs]
    commit = repository.resolve("HEAD")
    if commit is None:
        raise BadInputError(f"{location} has no commits; commit the code first.")
    with tempfile.TemporaryDirectory(prefix="inquest-init-") as scratch:
        tree = Tree(repository, Trees(repository, Path(scratch)), commit)
        services = name_services(find_services(tree), project.name)
        needs = {name: find_needs(tree, service) for name, service in services.items()}
    for name, found in services.items():
        own, root = needs[name], found.layout.root
        if len(services) == 1 and root == ".":
            project.test_command, project.lab = own.test_command, own.lab
            continue
        shared = sorted({*found.shared, *(path for path in own.dependency_files if not path.startswith(f"{root}/"))})
        lab = own.lab if own.lab != project.lab else None
        project.services[name] = Service(
            root=root, shared=shared if root != "." else [], test_command=own.test_command, lab=lab
        )
    return Draft(project, needs)


def add_to_file(config: Config, draft: Draft, file: Path) -> bool:
    """Only ever appends, so that what the file holds stays as it is. False if it has this project already."""
    project = draft.project
    if known := config.projects.get(project.name):
        if (known.url, known.repo and known.repo.resolve()) == (project.url, project.repo):
            return False
        raise BadInputError(f"{file} has another project called {project.name}; choose a name with --name.")
    try:
        addition = _addition(file.read_bytes() if file.exists() else b"", draft.toml)
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("ab") as output:
            output.write(addition)
    except tomllib.TOMLDecodeError as error:
        raise BadInputError(f"{file} keeps its projects in an inline table; use --print and add it by hand.") from error
    except OSError as error:
        raise BadInputError(f"Cannot write {file} ({error.strerror}); name another file with --config.") from error
    return True


def _open(config: Config, location: str, token_env: str | None) -> tuple[Project, GitRepository]:
    if not is_git_url(location):
        if token_env:
            raise BadInputError("--token-env is for a git URL; leave it out for a folder.")
        try:
            repository = GitRepository(Path(location).expanduser())
        except BadInputError as error:
            raise BadInputError(f"{location} is not a git repository; name a checkout or a git URL.") from error
        return Project(repo=repository.path), repository
    try:
        project = Project(url=location, url_token_env=token_env)
        return project, GitRepository(refreshed_mirror(config, project))
    except ValidationError as error:
        raise BadInputError(
            "The URL holds a credential; take it out, and name its variable with --token-env."
        ) from error
    except SourceError as error:
        raise BadInputError(str(error)) from error


def _addition(existing: bytes, text: str) -> bytes:
    """The text in the file's own encoding and line ends, once it is certain that the whole stays valid."""
    encoding = _WIDE_ENCODINGS.get(existing[:2], "utf-8")
    before = existing.decode(encoding).removeprefix("\ufeff")
    gap = "" if not before else "\n" if before.endswith("\n") else "\n\n"
    addition = (gap + text).replace("\n", "\r\n" if "\r\n" in before else "\n")
    tomllib.loads(before + addition)
    return addition.encode(encoding)


def _on_one_line(tables: list[dict[str, str]]) -> tomlkit.items.Array:
    array = tomlkit.array()
    array.extend(tables)
    return array
