"""Runs a script under the environment that the repository's own manifests give production."""

import ast
import dataclasses
import os
import re
from collections.abc import Iterator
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


def as_deployed(script: Script, manifests: list[str]) -> Iterator[Script]:
    """The script under each manifest: first for settings read on use, then for those read on import."""
    for manifest in manifests:
        reader = _reader(Path(manifest), Path(script.stage.folder))
        if reader is None:
            continue
        imports = [*(f"import {name}" for name in _IMPORTS), "from pathlib import Path", "from unittest import mock"]
        manner = f"{script.manner} with the settings of {manifest.removeprefix('../')}".strip()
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
            support = with_imports_first(form.stage.support, [*imports, reader, fixture])
            yield dataclasses.replace(form, stage=dataclasses.replace(form.stage, support=support), manner=manner)


def _reader(manifest: Path, folder: Path) -> str | None:
    text = manifest.read_text(encoding="utf-8", errors="replace") if manifest.is_file() else ""
    layouts = {layout: re.findall(layout, text, re.MULTILINE) for layout in _LAYOUTS}
    pattern, found = max(layouts.items(), key=lambda entry: len(entry[1]))
    left_out = {name for name, value in found if _is_left_out(name, value.strip("\"' "))}
    if not {name for name, _ in found} - left_out:
        return None
    depth = len(folder.parts) + manifest.parts.count("..")
    path = "/".join(part for part in manifest.parts if part != "..")
    return template(
        "deployed_settings",
        depth=depth,
        manifest=literal(path),
        pattern=f'"{pattern}"',
        left_out=literal(sorted(left_out), 500),
    )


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
