"""Scripts that load the project's settings as production does, and say which variables have no effect.

They serve when the failure itself cannot be run here, as when a fallback sends traffic to the wrong host.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from .deployment import read_manifest
from .literals import literal
from .project import Module, product_modules
from .script import Script, Stage
from .template import template

MAX_LOADERS = 4
SUBJECT = "The settings"
_IMPORTS = [
    "import contextlib",
    "import os",
    "import re",
    "import runpy",
    "from pathlib import Path",
    "from unittest import mock",
]


def settings_scripts(manifests: list[str], folder: str) -> Iterator[Script]:
    homes = [
        each
        for each in product_modules()
        if re.search("settings|config", each.name) and re.search("environ|getenv|BaseSettings", each.text)
    ]
    loaders = [(module, loaded) for module in homes for loaded in _loaders(module)][:MAX_LOADERS]
    for manifest in filter(None, (read_manifest(Path(name), folder, lambda *_: False) for name in manifests[:1])):
        for module, loaded in loaders:
            helpers = template("is_ignored", module=literal(module.name), loaded=loaded).split("\n\n\n")
            watched = [
                *(f"is_ignored({literal(name)})" for name in manifest.names),
                "settings_under(deployed_settings())",
            ]
            stage = Stage(folder, [*_IMPORTS, manifest.reader, *helpers])
            yield Script(stage, [], [], watched, SUBJECT, f"as {manifest.path} sets them")


def _loaders(module: Module) -> Iterator[str]:
    """Expressions for the (name, value) pairs of the settings."""
    for node in module.tree.body:
        source = ast.unparse(node)
        if isinstance(node, ast.FunctionDef) and not node.args.args and re.search("settings|config", node.name):
            yield f"vars(module[{literal(node.name)}]()).items()"
        elif isinstance(node, ast.ClassDef) and re.search("BaseSettings|dataclass|__init__", source):
            factory = ".from_env" if "def from_env(" in source else ""
            yield f"vars(module[{literal(node.name)}]{factory}()).items()"
        elif isinstance(node, ast.ClassDef) and re.search("environ|getenv", source):
            yield f"vars(module[{literal(node.name)}]).items() if name.isupper()"
    if re.search(r"(?m)^[A-Z_]+\b.*=", module.text):
        yield "module.items() if name.isupper()"
