"""Installs the npm packages that a revision declares. They lie outside the tree, which each trial gets afresh."""

import posixpath
import shlex
from fnmatch import fnmatchcase
from importlib import resources

from inquest.lab.environment.plan import Plan, here_and_above
from inquest.lab.layout import Layout
from inquest.lab.sandbox.contract import ENVIRONMENT, PROJECT

_MANIFEST = "package.json"
_INSTALLER = resources.files(__package__).joinpath("npm_install.js").read_text(encoding="utf-8")


def uses_node(layout: Layout) -> bool:
    return layout.has(_MANIFEST) and not layout.tests(".py")


def workspace_of(layout: Layout) -> Layout:
    """The top of the npm workspace that this folder is a member of, or else the folder itself."""
    return next((top for top in here_and_above(layout) if layout.root in _members(top)), layout)


def node_plan(layout: Layout) -> Plan:
    top = workspace_of(layout)
    wanted = {folder: _dependencies(top, folder) for folder in (top.root, *_members(top))}
    if not any(wanted.values()):
        return Plan()
    linked = [
        posixpath.normpath(f"{folder}/{version.removeprefix('file:')}")
        for folder, dependencies in wanted.items()
        for version in dependencies.values()
        if str(version).startswith("file:")
    ]
    folders = [folder for folder in dict.fromkeys([*wanted, *linked]) if top.table(_manifest_in(top, folder))]
    install = shlex.join(["node", "-e", _INSTALLER, PROJECT, ENVIRONMENT, top.root, layout.root, *folders])
    return Plan([install], [wanted, top.text("package-lock.json")])


def _members(top: Layout) -> list[str]:
    """As paths in the repository."""
    declared = top.table(_MANIFEST).get("workspaces") or []
    patterns = declared.get("packages", []) if isinstance(declared, dict) else declared
    folders = [posixpath.dirname(path) for path in top.files if path.endswith(f"/{_MANIFEST}")]
    return [
        top.in_repository(folder)
        for folder in folders
        if any(fnmatchcase(folder, posixpath.normpath(pattern)) for pattern in patterns)
    ]


def _manifest_in(top: Layout, folder: str) -> str:
    return top.from_root(f"{folder}/{_MANIFEST}")


def _dependencies(top: Layout, folder: str) -> dict[str, str]:
    manifest = _manifest_in(top, folder)
    return top.table(manifest, "dependencies") | top.table(manifest, "devDependencies")
