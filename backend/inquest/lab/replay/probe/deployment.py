"""Runs a script under the environment that the repository's own manifests give production."""

import ast
import dataclasses
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from .literals import literal
from .project import own_packages, reads_settings_on_import
from .script import Script
from .source import with_imports_first
from .template import template

_NAME = "([A-Z][A-Z0-9_]+)"
# The test reads the manifest itself, so that it stays true whether the code or the manifest is mended.
_LAYOUTS = (
    rf"^(?:export )?{_NAME}=(.*?)(?: +#.*)?$",
    rf"name: {_NAME}\s+value: (.*?)(?: +#.*)?$",
    rf"^[ -]+{_NAME}(?:: |=)(.*?)(?: +#.*)?$",
    rf"^(?:ENV |Environment=)\W?{_NAME}[= ](.*)$",
    rf"^ *{_NAME} = (.*?)(?: +#.*)?$",
)
_SECRET_NAME = re.compile(r"SECRET|PASSWORD|TOKEN$|_KEYS?$|CREDENTIAL|DSN|ALLOWED_HOSTS|SETTINGS_MODULE|^PYTHON|SSL")
_STORE_NAME = re.compile(r"^(?:POSTGRES|PG|MYSQL|REDIS)|(?:DB|DATABASE)_(?:HOST|PORT|NAME|USER|URL|URI|PATH)")
_OUT_OF_REACH = re.compile(r"^/|\$[{(]|\{\{|^(?!https?:)[\w+]+://|^$")
_IMPORTS = ("os", "re", "runpy", "sys", "time", "pytest")


@dataclasses.dataclass
class Manifest:
    path: str
    names: list[str]
    reader: str
    """The source of `deployed_settings()`."""


def as_deployed(script: Script, manifests: list[str]) -> Iterator[Script]:
    """The script under each manifest: first for settings read on use, then for those read on import."""
    for manifest in filter(None, (read_manifest(Path(name), script.stage.folder, _is_left_out) for name in manifests)):
        imports = [*(f"import {name}" for name in _IMPORTS), "from pathlib import Path", "from unittest import mock"]
        manner = f"{script.manner} with the settings of {manifest.path}".strip()
        forms = [(script, template("as_deployed"))]
        if "DJANGO_SETTINGS_MODULE" in os.environ:
            imports.append("from django.test import override_settings")
            decorators = [
                "@override_settings(**deployed_overrides())",
                "@mock.patch.dict(os.environ, deployed_settings())",
            ]
            stage = dataclasses.replace(script.stage, decorators=[*decorators, *script.stage.decorators])
            forms = [(dataclasses.replace(script, stage=stage), template("deployed_overrides"))]
        elif reads_settings_on_import():
            forms.append((_importing_late(script), template("as_deployed_afresh", packages=literal(own_packages()))))
        for form, fixture in forms:
            support = with_imports_first(form.stage.support, [*imports, manifest.reader, fixture])
            yield dataclasses.replace(form, stage=dataclasses.replace(form.stage, support=support), manner=manner)


def read_manifest(file: Path, folder: str, is_left_out: Callable[[str, str], bool]) -> Manifest | None:
    text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    layouts = {layout: re.findall(layout, text, re.MULTILINE) for layout in _LAYOUTS}
    pattern, found = max(layouts.items(), key=lambda entry: len(entry[1]))
    left_out = sorted({name for name, value in found if is_left_out(name, value.strip("\"' "))})
    path = "/".join(part for part in file.parts if part != "..")
    reader = template(
        "deployed_settings",
        depth=len(Path(folder).parts) + file.parts.count(".."),
        manifest=literal(path),
        pattern=f'"{pattern}"',
        condition=f" if name not in {literal(left_out, 500)}" if left_out else "",
        less=", less its secrets, stores and paths" if left_out else "",
    )
    names = [name for name in dict(found) if name not in left_out]
    return Manifest(path, names, reader) if names else None


def _is_left_out(name: str, value: str) -> bool:
    return bool(_SECRET_NAME.search(name) or _STORE_NAME.search(name) or _OUT_OF_REACH.search(value))


def _importing_late(script: Script) -> Script:
    def is_own(statement: str) -> bool:
        return bool(re.match(rf"(?:from|import) (?:{'|'.join(map(re.escape, own_packages()))})\b", statement))

    def is_used(statement: str, by: list[str]) -> bool:
        bound = {
            (alias.asname or alias.name).split(".")[0]
            for alias in ast.walk(ast.parse(statement))
            if isinstance(alias, ast.alias)
        }
        return bool(bound & set(re.findall(r"\w+", "\n".join(by))))

    others = [statement for statement in script.stage.support if not is_own(statement)]
    own = [statement for statement in script.stage.support if is_own(statement)]
    late = [statement for statement in own if is_used(statement, [*script.setup, *script.action, *script.watched])]
    support = [s for s in script.stage.support if s not in late or is_used(s, [o for o in others if "\n" in o])]
    return dataclasses.replace(
        script, stage=dataclasses.replace(script.stage, support=support), setup=[*late, *script.setup]
    )
