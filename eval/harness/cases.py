"""A case is a folder with a `case.json`; docs/evaluation.md describes its fields."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from inquest.domain.errors import BadInputError
from inquest.domain.report import Outcome

MANIFEST = "case.json"


def _compilable(pattern: str) -> str:
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from error


Pattern = Annotated[str, AfterValidator(_compilable)]


class Expectation(BaseModel):
    outcome: Outcome
    commit: str | None = None
    files: list[str] = []
    service: str | None = None
    fix: bool = False
    blameless: bool = False
    """The cause lies outside the code, so naming a commit or offering a patch is a failure."""
    evidence: list[Pattern] = []
    """Regular expressions, each of which some valid quote should match."""
    summary: list[Pattern] = []
    """Regular expressions, each of which the root cause's summary must match."""


class Case(BaseModel):
    folder: Path = Field(exclude=True)
    id: str
    description: str
    args: list[str] = []
    expect: Expectation
    repro: str | None = None
    test_command: str | None = None
    requirements: list[str] = []
    requirements_file: str | None = None
    """A file of the repository that the grader installs too. Inquest is then left to build its own environments."""
    variables: dict[str, str] = {}
    """The environment variables with which the grader runs tests."""
    pythonpath: str = "."
    hidden_test: str | None = None
    hidden_test_folder: str = "."
    """Where in the repository the hidden test is run from, for one that needs the project's fixtures."""

    @property
    def repo(self) -> Path | None:
        return self.folder / repo if (repo := self._flag("--repo")) else None

    @property
    def revision(self) -> str:
        return self._flag("--revision") or "HEAD"

    def _flag(self, name: str) -> str | None:
        words = [word for argument in self.args for word in argument.split("=", argument.startswith("--"))]
        return dict(pairwise(words)).get(name)

    def save(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / MANIFEST).write_text(self.model_dump_json(indent=2, exclude_defaults=True) + "\n", "utf-8")


def load_case(folder: Path) -> Case:
    file = folder / MANIFEST
    try:
        manifest = json.loads(file.read_bytes())
        case = Case.model_validate({"id": folder.name, **manifest, "folder": folder.resolve()})
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        raise BadInputError(f"{file}: {field}: {problem['msg']}; see docs/evaluation.md.") from error
    except (OSError, TypeError, ValueError) as error:
        raise BadInputError(f"{file} is not a JSON object ({error}); see docs/evaluation.md.") from error
    if case.hidden_test and not (folder / case.hidden_test).is_file():
        raise BadInputError(f"{file}: there is no {case.hidden_test}; name the hidden test relative to the case.")
    return case


def load_cases(root: Path) -> list[Case]:
    """Every case at or below the folder. A case's own subfolders, such as its repository, are not searched."""
    cases = [load_case(folder) for folder in _case_folders(root)] if root.is_dir() else []
    if not cases:
        raise BadInputError(f"There is no {MANIFEST} under {root}; name a folder of cases.")
    return cases


def _case_folders(folder: Path) -> list[Path]:
    if (folder / MANIFEST).exists():
        return [folder]
    children = sorted(child for child in folder.iterdir() if child.is_dir() and not child.name.startswith("."))
    return [found for child in children for found in _case_folders(child)]
