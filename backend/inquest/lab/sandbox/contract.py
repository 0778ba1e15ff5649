"""What every sandbox offers. Both backends show a job the same folders, so nothing above them tells them apart."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from inquest.domain.lab import CommandResult

PROJECT = "/sandbox/project"
ENVIRONMENT = "/sandbox/env"
INPUTS = "/sandbox/inputs"
RESULTS = "/sandbox/results"
USER_ID = 1000

MAX_OUTPUT_BYTES = 64 * 2**20
MAX_RESULT_BYTES = 64 * 2**20
BASE_VARIABLES = {"HOME": "/tmp", "USER": "sandbox", "LANG": "C.UTF-8", "NO_COLOR": "1"}
ENVIRONMENT_PATH = (f"{ENVIRONMENT}/bin", f"{ENVIRONMENT}/node_modules/.bin")


@dataclass(frozen=True)
class Recipe:
    """A shell script that fills ENVIRONMENT. It may call `$UV`, and `$PYTHON` to make a virtual environment."""

    script: str
    folder: str = "."
    fingerprint: str = ""
    """Whatever else decides the outcome, such as the text of a lock file."""
    python: str | None = None
    """The Python versions that will do, as a specifier that may be empty. None when no Python is needed."""
    programs: tuple[str, ...] = ()
    """Programs that jobs will call, such as `node` or `postgres`."""

    def key(self, *context: str) -> str:
        return hashlib.sha256(repr((self, context)).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Job:
    argv: Sequence[str]
    tree: Path
    """A throwaway folder, which the job sees as PROJECT."""
    time_limit: Callable[[], float]
    """In seconds. It is asked again while the job runs, since another job may show what is reasonable."""
    folder: str = "."
    variables: Mapping[str, str] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    """Files that the job finds in INPUTS."""


@dataclass(frozen=True)
class Finished:
    result: CommandResult
    files: Mapping[str, bytes]
    """What the job left in RESULTS."""


class Sandbox(Protocol):
    name: str
    host_python: Path | None
    """The user's own interpreter, when jobs run on it instead of on a built environment."""

    def prepare(self, recipe: Recipe, export: Callable[[], Path]) -> str:
        """Name the recipe's environment, building it on `export()` unless it is cached. Only this has a network."""

    def run(self, environment: str, job: Job) -> Finished: ...
