"""Runs a command on a fresh export of a tree, in that tree's own environment."""

import json
import re
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from typing import TypeVar

from inquest.domain.errors import CancelledError, SourceError
from inquest.domain.events import LabProgress
from inquest.lab.environment.recipe import LENT_PYTEST, recipe_for
from inquest.lab.layout import Layout
from inquest.lab.results import Observation, observe
from inquest.lab.sandbox.contract import INPUTS, PROJECT, Job, Recipe, Sandbox
from inquest.lab.services import after_setup, variables_for
from inquest.lab.trees import Trees
from inquest.settings.lab import LabSettings
from inquest.sources.git import GitRepository

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Bench:
    def __init__(
        self,
        repository: GitRepository,
        sandbox: Sandbox,
        settings: LabSettings,
        scratch: Path,
        root: str | None = None,
        shared: Sequence[str] = (),
        report: Callable[[LabProgress], None] = lambda progress: None,
        is_cancelled: Callable[[], bool] = lambda: False,
    ) -> None:
        self.repository = repository
        self.sandbox = sandbox
        self.settings = settings
        self.report = report
        self.trees = Trees(repository, scratch)
        self.layout = lru_cache(maxsize=32)(lambda tree: Layout(self.trees, tree, root))
        self._scratch = scratch
        self._shared = shared
        self._is_cancelled = is_cancelled
        self._environments: dict[Recipe, str | SourceError] = {}
        self._building = threading.Lock()

    def run(
        self, tree: str, argv: Sequence[str], time_limit: Callable[[], float], selection: Iterable[str] | None = None
    ) -> Observation:
        """`selection` narrows a pytest run to these test ids and files."""
        if self._is_cancelled():
            raise CancelledError("The run was cancelled.")
        layout = self.layout(tree)
        if not layout.files:
            raise SourceError(f"This revision has no files under {layout.root}; check the service's root.")
        environment = self.environment(tree)
        inputs = _probes() | ({} if selection is None else {"selection.json": json.dumps(sorted(selection))})
        built = self.trees.with_files(tree, layout.version_files) if layout.version_files else tree
        with self._folder() as folder:
            export = self.trees.export(built, Path(folder))
            variables = self._variables(layout, " ".join(argv))
            job = Job(after_setup(argv, self.settings), export, time_limit, layout.root, variables, inputs)
            return observe(self.sandbox.run(environment, job))

    def environment(self, tree: str) -> str:
        has_python = self.sandbox.host_python is not None
        recipe = recipe_for(self.layout(tree), self.settings, str(self.repository.path), has_python)
        with self._building:
            if recipe not in self._environments:
                self._environments[recipe] = self._prepare(recipe, tree)
        environment = self._environments[recipe]
        if isinstance(environment, SourceError):
            raise environment
        return environment

    def each(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Do independent trials side by side."""
        with ThreadPoolExecutor(self.settings.parallel) as pool:
            return list(pool.map(work, items))

    def _prepare(self, recipe: Recipe, tree: str) -> str | SourceError:
        with self._folder() as folder:

            def export() -> Path:
                self.report(LabProgress(stage="environment", message="Preparing the project's environment"))
                return self.trees.export(tree, Path(folder))

            try:
                return self.sandbox.prepare(recipe, export)
            except SourceError as error:
                return error

    def _folder(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True)

    def _variables(self, layout: Layout, command: str) -> dict[str, str]:
        folders = [*map(layout.in_repository, layout.import_paths), *self.settings.import_paths]
        folders += [folder for path in self._shared for folder in self._import_paths_of(layout.tree, path)]
        return {
            "PYTHONPATH": ":".join([INPUTS, *(str(Path(PROJECT, folder)) for folder in folders), LENT_PYTEST]),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONUNBUFFERED": "1",
            "PYTEST_PLUGINS": "inquest_probe",
            "INQUEST_PACKAGES": " ".join(layout.packages),
            "INQUEST_UNITTEST": "1" if re.search(r"\b(?:unit)?tests?\b", command) and "pytest" not in command else "",
            "NODE_PATH": str(Path(PROJECT, layout.root)),
            **variables_for(self.settings),
        }

    def _import_paths_of(self, tree: str, shared: str) -> list[str]:
        """A shared folder is either a package, or a project that holds packages."""
        layout = Layout(self.trees, tree, shared)
        if layout.has("__init__.py"):
            return [layout.in_repository("..")]
        return [*map(layout.in_repository, layout.import_paths), "."] if layout.is_python else []


@cache
def _probes() -> dict[str, str]:
    folder = resources.files("inquest.lab.probes")
    return {name: (folder / name).read_text(encoding="utf-8") for name in ("sitecustomize.py", "inquest_probe.py")}
