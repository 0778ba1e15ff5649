"""Which folders of a repository are services, and which other paths each of them depends on."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from inquest.lab.environment.packages import is_dependency_file
from inquest.lab.environment.recipe import installs_from
from inquest.lab.layout import Layout, is_test
from inquest.lab.trees import Trees
from inquest.sources.git import GitRepository

_DEEPEST_ROOT = 3
_MANIFESTS = {"pyproject.toml", "setup.py", "requirements.txt", "package.json", "go.mod", "Cargo.toml", "Gemfile"}
_ENTRY_POINTS = {"manage.py", "Dockerfile", "Procfile"}
_LIBRARY_FOLDERS = {"lib", "libs", "libraries", "shared", "common"}
_NO_SERVICE_FOLDERS = set(
    "doc docs example examples test tests e2e fixtures benchmarks scripts vendor third_party node_modules".split()
)
_CODE = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs", ".rb")


@dataclass(frozen=True)
class FoundService:
    layout: Layout
    shared: list[str]


class Tree:
    """One commit's files."""

    def __init__(self, repository: GitRepository, trees: Trees, commit: str) -> None:
        self._repository, self._trees, self._commit = repository, trees, commit
        self.files = repository.files(commit)

    def layout(self, root: str) -> Layout:
        return Layout(self._trees, self._commit, root)

    def lines(self, pattern: str, folders: Iterable[str]) -> str:
        """The lines of code in those folders that match an extended regular expression."""
        paths = [f":(glob){posixpath.normpath(f'{folder}/**/*{suffix}')}" for folder in folders for suffix in _CODE]
        return self._repository.text("grep", "-hIE", "-e", pattern, self._commit, "--", *paths, accept=(0, 1))


def find_services(tree: Tree) -> list[FoundService]:
    roots = _roots(tree.files)
    providers = _providers(tree, roots)
    uses = {root: _used_paths(tree, root, providers) for root in roots}
    used = {path for paths in uses.values() for path in paths}
    services = [root for root in roots if _can_start(tree, root) or not (root in used or _is_in_library_folder(root))]
    if _has_tests_outside(tree.files, roots) and _is_project(tree.layout(".")):
        services = [".", *(root for root in services if not _is_tested_from_top(tree.layout(root)))]
    return [FoundService(tree.layout(root), uses.get(root, [])) for root in services or ["."]]


def name_services(services: Sequence[FoundService], project: str) -> dict[str, FoundService]:
    """By their folder, or by their whole path where two folders have one name."""
    short = [PurePosixPath(service.layout.root).name or project for service in services]
    counts = Counter(short)
    return {
        name if counts[name] == 1 or service.layout.root == "." else service.layout.root.replace("/", "-"): service
        for name, service in zip(short, services, strict=True)
    }


def _roots(files: Sequence[str]) -> list[str]:
    """The outermost folders below the top that hold code, and say how to build or start it."""
    marked = {
        str(file.parent)
        for path in files
        if 0 < path.count("/") <= _DEEPEST_ROOT and (file := PurePosixPath(path)).name in _MANIFESTS | _ENTRY_POINTS
        if not any(part in _NO_SERVICE_FOLDERS or part.startswith(".") for part in file.parent.parts)
    }
    with_code = {root for root in marked if any(_is_within(path, root) and path.endswith(_CODE) for path in files)}
    return sorted(root for root in with_code if not any(_is_within(root, other) for other in with_code - {root}))


def _providers(tree: Tree, roots: Sequence[str]) -> dict[str, str]:
    """By the name under which it is imported, the path of each package that a service could share."""
    packages = {posixpath.dirname(path) for path in tree.files if path.endswith("/__init__.py") and not is_test(path)}
    providers = {
        posixpath.basename(folder): folder
        for folder in sorted(packages)
        if posixpath.dirname(folder) not in packages and not any(_is_within(folder, root) for root in roots)
    }
    for root in roots:
        if not _can_start(tree, root):
            layout = tree.layout(root)
            providers |= dict.fromkeys([*layout.packages, layout.table("package.json").get("name", "")], root)
    return providers


def _used_paths(tree: Tree, root: str, providers: dict[str, str]) -> list[str]:
    """What the folder imports or its manifests point at, and so on from there."""
    found = [root]
    for folder in found:
        layout = tree.layout(folder)
        imported = re.findall(r"^\s*(?:from|import) +(\w+)", tree.lines(r"^\s*(from|import) ", [folder]), re.MULTILINE)
        names = {*imported, *layout.table("package.json", "dependencies")} - set(layout.packages)
        paths = {providers[name] for name in names & providers.keys()}
        for manifest in filter(is_dependency_file, layout.files):
            references = re.findall(r"(?:\.\./)+[\w./-]+", layout.text(manifest))
            paths |= {layout.in_repository(posixpath.join(posixpath.dirname(manifest), each)) for each in references}
        for path in sorted(paths):
            exists = any(_is_within(file, path) for file in tree.files)
            if exists and not any(_is_within(path, known) for known in found):
                found.append(path)
    return sorted(found[1:])


def _can_start(tree: Tree, root: str) -> bool:
    return any(f"{root}/{name}" in tree.files for name in _ENTRY_POINTS)


def _is_project(layout: Layout) -> bool:
    return any(map(layout.has, _MANIFESTS | _ENTRY_POINTS))


def _is_tested_from_top(layout: Layout) -> bool:
    """As a service of its own, it would have no suite to prove a patch with."""
    return layout.test_command is None and any(folder.root == "." for folder in installs_from(layout))


def _has_tests_outside(files: Sequence[str], roots: Sequence[str]) -> bool:
    outside = (path for path in files if path.endswith(_CODE) and not any(_is_within(path, root) for root in roots))
    return any(is_test(path) and not (_is_in_library_folder(path) or path == "conftest.py") for path in outside)


def _is_in_library_folder(path: str) -> bool:
    return not _LIBRARY_FOLDERS.isdisjoint(path.split("/"))


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")
