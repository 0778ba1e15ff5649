"""How one revision of a project is laid out: its manifests, import paths and tests."""

import codecs
import json
import posixpath
import re
import shlex
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from inquest.analysis.paths import is_test_path
from inquest.lab.trees import Trees, encode

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "manage.py", "package.json")
_NPM_PLACEHOLDER = "no test specified"
_SETTINGS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini")
_VERSION_FILE = re.compile(r"""\b(?:write_to|version[-_]file)["']?\s*[:=]\s*["']?(\w[\w./-]*\.py)\b""")
_VERSION_MODULE = """\
__version__ = version = "0.0.0"
__version_tuple__ = version_tuple = (0, 0, 0)
__commit_id__ = commit_id = None
"""
_PYTHON_TEST_NAMES = ("test_{}.py", "{}_test.py", "{}_tests.py", "tests_{}.py")
_OTHER_TEST_NAMES = ("{}.test", "{}.spec", "{}_test", "{}_spec", "test_{}", "test-{}")


class Layout:
    """Paths are relative to the service's root, unless a name says otherwise."""

    def __init__(self, trees: Trees, tree: str, root: str | None) -> None:
        self.trees = trees
        self.tree = tree
        everything = trees.entries(tree)
        self.root = posixpath.normpath(root) if root else _only_project(everything)
        prefix = "" if self.root == "." else f"{self.root}/"
        self.files = [path.removeprefix(prefix) for path in everything if path.startswith(prefix)]

    def in_repository(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.root, path))

    def from_root(self, repository_path: str) -> str:
        return posixpath.relpath(f"/{repository_path}", f"/{self.root}")

    def has(self, path: str) -> bool:
        return self.in_repository(path) in self.trees.entries(self.tree)

    def text(self, path: str) -> str:
        data = encode(self.trees.read(self.tree, self.in_repository(path)) or "")
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")

    def table(self, path: str, *keys: str) -> dict[str, Any]:
        """A table of a TOML or JSON file; empty if it is missing or broken."""
        try:
            found = json.loads(self.text(path)) if path.endswith(".json") else tomllib.loads(self.text(path))
        except ValueError:
            return {}
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    @cached_property
    def is_python(self) -> bool:
        return any(path.endswith(".py") for path in self.files)

    @cached_property
    def import_paths(self) -> list[str]:
        tool = self.table("pyproject.toml", "tool")
        wheel = self.table("pyproject.toml", "tool", "hatch", "build", "targets", "wheel")
        found = [
            *self.table("pyproject.toml", "tool", "setuptools", "package-dir").get("", "").split(),
            *self.table("pyproject.toml", "tool", "setuptools", "packages", "find").get("where", []),
            *(package.get("from", ".") for package in tool.get("poetry", {}).get("packages", [])),
            *(posixpath.dirname(package) or "." for package in wheel.get("packages", [])),
            *re.findall(r"""package_dir\s*=\s*\{\s*["']{2}\s*:\s*["']([\w./-]+)""", self.text("setup.py")),
            *re.findall(r"package_dir\s*=\s*=\s*([\w./-]+)", self.text("setup.cfg")),
        ]
        if any(re.match(r"src/.*\.py$", path) for path in self.files) and not self.has("src/__init__.py"):
            found.append("src")
        if any(re.fullmatch(r"lib/\w+/__init__\.py", path) for path in self.files) and not self.has("lib/__init__.py"):
            found.append("lib")
        return list(dict.fromkeys([*found, "."]))

    @cached_property
    def packages(self) -> list[str]:
        """The top-level names that the project itself provides."""
        names = set()
        for folder in self.import_paths:
            pattern = re.compile(("" if folder == "." else re.escape(f"{folder}/")) + r"(\w+)(?:/__init__)?\.py")
            names |= {match[1] for path in self.files if (match := pattern.fullmatch(path)) and not is_test(path)}
        return sorted(names - {"setup"})

    @cached_property
    def uses_pytest(self) -> bool:
        declared = [*_SETTINGS, *(path for path in self.files if re.fullmatch(r"[\w/-]*requirements.*\.txt", path))]
        return (
            any(PurePosixPath(path).name in ("conftest.py", "pytest.ini") for path in self.files)
            or any("pytest" in self.text(path) for path in declared)
            or not any("TestCase" in self.text(path) for path in self.tests(".py")[:5])
        )

    @property
    def test_command(self) -> str | None:
        """What the project most likely runs, when nobody says."""
        if self.tests(".py"):
            is_django = self.has("manage.py") and not self.uses_pytest
            return (
                "python manage.py test" if is_django else shlex.join(["python", "-m", "pytest", "-q", *self._discovery])
            )
        script = str(self.table("package.json", "scripts").get("test", ""))
        return "npm test" if script and _NPM_PLACEHOLDER not in script else None

    @property
    def _discovery(self) -> list[str]:
        """The option that pytest needs when it would not find any of the tests by itself."""
        names = {(_naming(path) or PurePosixPath(path).name).format("*") for path in self.tests(".py")}
        is_configured = any("python_files" in self.text(path) for path in (*_SETTINGS, "pytest.ini"))
        if is_configured or names & {"test_*.py", "*_test.py"}:
            return []
        return ["-o", f"python_files={' '.join(sorted(names))} test_*.py"]

    @cached_property
    def version_files(self) -> dict[str, str]:
        """Stand-ins for the modules that a build writes and git does not hold, by their paths in the repository."""
        declared = _VERSION_FILE.findall("".join(map(self.text, _SETTINGS)))
        places = {posixpath.normpath(f"{folder}/{path}") for path in declared for folder in self.import_paths}
        return {
            self.in_repository(path): _VERSION_MODULE
            for path in places
            if not self.has(path) and self.has(posixpath.join(posixpath.dirname(path), "__init__.py"))
        }

    def tests(self, suffix: str) -> list[str]:
        return [
            path
            for path in self.files
            if path.endswith(suffix) and (_naming(path) or PurePosixPath(path).name == "tests.py" or path == "test.py")
        ]

    def test_path(self, stem: str, suffix: str = ".py") -> str:
        """Where a new test goes: named like most tests, in the shallowest folder that holds a fair share of them."""
        tests = self.tests(suffix)
        namings = Counter(filter(None, map(_naming, tests)))
        naming = namings.most_common(1)[0][0] if namings else "test_{}.py" if suffix == ".py" else "{}.test" + suffix
        folders = Counter(posixpath.dirname(path) for path in tests) or Counter(["tests"])
        popular = [folder for folder, count in folders.most_common() if count * 4 >= max(folders.values())]
        folder = min(popular, key=lambda name: name.count("/"))
        stem = re.sub(r"[^a-z0-9]+", "_", stem.lower()).strip("_").removeprefix("test_")[:60] or "regression"
        names = (naming.format(stem if number == 1 else f"{stem}_{number}") for number in range(1, len(tests) + 3))
        return next(self.in_repository(path) for name in names if not self.has(path := posixpath.join(folder, name)))


def is_test(path: str) -> bool:
    return is_test_path(path) or path == "test.py" or _naming(path) is not None


def _naming(path: str) -> str | None:
    file = PurePosixPath(path)
    namings = _PYTHON_TEST_NAMES if file.suffix == ".py" else [name + file.suffix for name in _OTHER_TEST_NAMES]
    for naming in namings:
        start, _, end = naming.partition("{}")
        if file.name.startswith(start) and file.name.endswith(end):
            return naming
    return None


def _only_project(paths: Iterable[str]) -> str:
    """The repository's top, unless its one Python project lives in a folder such as `backend`."""
    manifests = [file for path in paths if path.count("/") <= 1 and (file := PurePosixPath(path)).name in _MANIFESTS]
    has_code_on_top = any(re.fullmatch(r"(?:(?:src|tests?)/.*|[^/]+)\.py", path) for path in paths)
    folders = {str(file.parent) for file in manifests if file.name != "package.json"} - {"docs", "doc", "examples"}
    return folders.pop() if len(folders) == 1 and not has_code_on_top else "."
