"""A package's entries in manifests and locks: which versions a commit changed, and how to pin one back."""

import itertools
import json
import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from packaging.utils import canonicalize_name

from inquest.domain.lab import PackageChange
from inquest.lab.trees import Trees

_LOCKS = ("uv.lock", "poetry.lock")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_REQUIREMENTS = re.compile(r"(?:^|/)(?:[\w.-]*(?:requirements|constraints)[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)$")
_NAME = r"([A-Za-z0-9][\w.-]*)"
_REQUIREMENT = re.compile(rf"{_NAME}(?:\[[^\]]*\])?\s*((?:[=<>!~]=?=?\s*[\w.*+!-]+\s*,?\s*)*)")
_QUOTED_REQUIREMENT = re.compile(rf"""(?<=["']){_NAME}(?:\[[^\]]*\])?\s*\(?((?:[=<>!~]=?=?\s*\d[\w.*+!-]*,?\s*)+)""")
_POETRY_LINE = re.compile(rf"""^{_NAME} *= *(?:\{{.*version *= *)?["']([\^~=<>\d][^"']*)["'].*""", re.MULTILINE)
_LOCK_BLOCK = re.compile(
    r'^\[\[package\]\]\r?\nname = "([^"]+)"\r?\n.*?(?=^\[\[package\]\]|^\[metadata\]|\Z)', re.M | re.S
)
_LOCKED_SPECIFIER = re.compile(r'\{ name = "([^"]+)"[^{}]*specifier = "([^"]+)" \}')
_OWN_SOURCE = re.compile(r"^source = \{ (?:editable|virtual)", re.MULTILINE)
_NODE_TABLES = ("dependencies", "devDependencies")

Entry = tuple[str, str, slice]
"""A package's name, its version or range, and where its entry stands in the text."""


def is_dependency_file(path: str) -> bool:
    names = (*_LOCKS, *_MANIFESTS, "package.json", "package-lock.json")
    return PurePosixPath(path).name in names or bool(_REQUIREMENTS.search(path))


def changed_dependency_files(trees: Trees, older: str, newer: str) -> list[str]:
    return [new for old, new in trees.changes(older, newer) if new and old == new and is_dependency_file(new)]


def package_changes(trees: Trees, older: str, newer: str) -> list[PackageChange]:
    changes: dict[str, PackageChange] = {}
    # Locks come last, so that their exact versions replace a manifest's ranges.
    for path in sorted(
        changed_dependency_files(trees, older, newer), key=lambda path: ("lock" in path, ".txt" in path)
    ):
        before, after = (_versions(path, trees.read(tree, path) or "") for tree in (older, newer))
        for name in sorted(before.keys() | after.keys()):
            if before.get(name) != after.get(name):
                direct = _is_direct(trees, newer if name in after else older, path, name)
                changes[name] = PackageChange(name=name, before=before.get(name), after=after.get(name), direct=direct)
    return sorted(changes.values(), key=lambda change: (not (change.before and change.after), not change.direct))


def pin_back(path: str, today: str, before: str, package: str) -> str:
    """Today's file with the package's entries as they were before."""
    if path.endswith(".json"):
        return _pin_back_json(today, before, package)
    old = [before[place] for name, _, place in _entries(path, before) if name == package]
    places = [place for name, _, place in _entries(path, today) if name == package]
    if old and not places and not path.endswith(_MANIFESTS):
        following = [place.start for name, _, place in _entries(path, today) if name > package]
        start = following[0] if following and not path.endswith("uv.lock") else len(today)
        return today[:start] + ("" if today[:start].endswith("\n") else "\n") + old[-1] + today[start:]
    for place, text in reversed(list(zip(places, old, strict=False))):
        today = today[: place.start] + text + today[place.stop :]
    return today


def _versions(path: str, text: str) -> dict[str, str]:
    if path.endswith(".json"):
        return {name: str(entry.get("version") if isinstance(entry, dict) else entry) for name, entry in _node(text)}
    entries = sorted(_entries(path, text), key=lambda entry: entry[1][:1].isdigit())
    return {name: version.strip().strip(",").removeprefix("==") or "any" for name, version, _ in entries}


def _entries(path: str, text: str) -> list[Entry]:
    if path.endswith(_LOCKS):
        found = _lock_entries(text)
    elif path.endswith(_MANIFESTS):
        matches = [*_QUOTED_REQUIREMENT.finditer(text), *_poetry_lines(text)]
        found = [(match[1], match[2], slice(*match.span())) for match in matches]
    else:
        # An entry runs on through its hashes and its "via" comments.
        blocks = re.finditer(r"^[A-Za-z0-9].*\n?(?:[ \t]+\S.*\n?)*", text, re.MULTILINE)
        found = [(m[1], m[2], slice(*block.span())) for block in blocks if (m := _REQUIREMENT.match(block[0]))]
    found.sort(key=lambda entry: entry[2].start)
    return [(canonicalize_name(name), version, place) for name, version, place in found]


def _lock_entries(text: str) -> list[Entry]:
    entries: list[Entry] = []
    for block in _LOCK_BLOCK.finditer(text):
        if _OWN_SOURCE.search(block[0]):
            wanted = _LOCKED_SPECIFIER.finditer(text, *block.span())
            entries += [(match[1], match[2], slice(*match.span())) for match in wanted]
        elif version := re.search(r'^version = "([^"]+)"', block[0], re.MULTILINE):
            entries.append((block[1], version[1], slice(block.start(), block.start() + len(block[0].rstrip()))))
    return entries


def _poetry_lines(text: str) -> list[re.Match[str]]:
    tables = re.finditer(r"^\[tool\.poetry\.[\w.-]*dependencies\].*?(?=^\[|\Z)", text, re.MULTILINE | re.DOTALL)
    return [line for table in tables for line in _POETRY_LINE.finditer(text, *table.span()) if line[1] != "python"]


def _is_direct(trees: Trees, tree: str, path: str, name: str) -> bool:
    file, text = PurePosixPath(path), trees.read(tree, path) or ""
    if file.name == "package-lock.json":
        return any(name in own.get(key, {}) for own in _own_packages(text).values() for key in _NODE_TABLES)
    # In a workspace, any member may have asked for it.
    if any(f'{{ name = "{name}"' in block[0] for block in _LOCK_BLOCK.finditer(text) if _OWN_SOURCE.search(block[0])):
        return True
    if file.name in _LOCKS or (file.suffix == ".txt" and "# via" not in text and trees.read(tree, f"{path[:-4]}.in")):
        manifest = file.with_name("pyproject.toml") if file.name in _LOCKS else file.with_suffix(".in")
        starts = re.findall(rf"""(?:^|["']){_NAME}""", trees.read(tree, str(manifest)) or "", re.MULTILINE)
        return any(canonicalize_name(start) == name for start in starts)
    entry = "".join(text[place] for found, _, place in _entries(path, text) if found == name)
    return "# via" not in entry or bool(re.search(r"-r |\((?:pyproject\.toml|setup\.py)\)", entry))


def _node(text: str) -> list[tuple[str, object]]:
    with suppress(ValueError, AttributeError):
        manifest = json.loads(text)
        if "lockfileVersion" in manifest:
            installed = manifest.get("packages", {}).items()
            return [(at.rpartition("node_modules/")[2], entry) for at, entry in installed if "node_modules/" in at]
        return [wanted for key in _NODE_TABLES for wanted in manifest.get(key, {}).items()]
    return []


def _own_packages(lock: str) -> dict[str, Any]:
    """An npm lock's copies of the manifests of the project and of its workspace's members, by folder."""
    with suppress(ValueError, AttributeError):
        return {at: entry for at, entry in json.loads(lock).get("packages", {}).items() if "node_modules/" not in at}
    return {}


def _pin_back_json(today: str, before: str, package: str) -> str:
    try:
        new, old = json.loads(today), json.loads(before)
    except ValueError:
        return today
    own = _own_packages(before).items()
    tables = [(new, old), *((new.get("packages", {}).get(folder, {}), manifest) for folder, manifest in own)]
    for (target, source), key in itertools.product(tables, (*_NODE_TABLES, "packages")):
        for name, entry in source.get(key, {}).items():
            if name.rpartition("node_modules/")[2] == package:
                target.setdefault(key, {})[name] = entry
    indent = re.search(r"^[ \t]+", today, re.MULTILINE)
    text = json.dumps(new, indent=indent[0] if indent else None, ensure_ascii=False) + "\n"
    return today if new == json.loads(today) else text
