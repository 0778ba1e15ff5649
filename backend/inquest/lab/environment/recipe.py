"""Turns what a revision declares into the script that installs it."""

import posixpath
import re
import shlex
from dataclasses import dataclass, field
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from inquest.lab.environment.packages import is_dependency_file
from inquest.lab.layout import Layout
from inquest.lab.sandbox.contract import ENVIRONMENT, Recipe
from inquest.lab.services import programs_for
from inquest.settings.lab import LabSettings

LENT_PYTEST = f"{ENVIRONMENT}/pytest"
"""Where pytest goes when the user's own interpreter lacks it."""

_FOR_TESTS = ("test", "tests", "testing", "dev", "develop", "development")
_REQUIREMENTS = re.compile(
    r"(?:(?:tests?/)?(?:(?:tests?|dev)[-_])?requirements(?:[-_.](?:tests?|testing|dev))?"
    r"|requirements/(?:base|common|main|tests?|testing|dev|development|local))\.txt"
)
_INSTALL = '"$UV" pip install --quiet'
_CREATE = f"""\
export VIRTUAL_ENV={ENVIRONMENT} UV_PROJECT_ENVIRONMENT={ENVIRONMENT} UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
export UV_COMPILE_BYTECODE=1 UV_PYTHON={ENVIRONMENT}/bin/python SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0
"$UV" venv --quiet --no-project --allow-existing --python "$PYTHON" {ENVIRONMENT}"""
# The newest pytest would upgrade what it shares with the project, and so hide or invent a version change.
_NOTE_VERSIONS = '"$UV" pip freeze --python {} 2>/dev/null | grep == >/tmp/versions.txt || true'
_INSTALL_PYTEST = f"{_INSTALL} --constraint /tmp/versions.txt pytest"
# Collecting nothing compiles pytest and its plugins, which cannot happen once the environment is read-only.
_ADD_PYTEST = f"""\
{_NOTE_VERSIONS.format(ENVIRONMENT)}
python -I -c 'import pytest' 2>/dev/null || UV_COMPILE_BYTECODE=0 {_INSTALL_PYTEST}
(mkdir /tmp/empty && cd /tmp/empty && python -m pytest -q >/dev/null 2>&1) || true"""
_LEND_PYTEST = f"""\
{_NOTE_VERSIONS.format('"$PYTHON"')}
"$PYTHON" -I -c 'import pytest' 2>/dev/null || {_INSTALL_PYTEST} --python "$PYTHON" --target {LENT_PYTEST} || true"""
_NODE = f"""\
for file in package.json package-lock.json .npmrc; do [ ! -f $file ] || cp $file {ENVIRONMENT}; done
cd {ENVIRONMENT}
if [ -f package-lock.json ]; then npm ci --no-audit --no-fund; else npm install --no-audit --no-fund; fi"""


@dataclass
class _Plan:
    steps: list[str] = field(default_factory=list)
    inputs: list[object] = field(default_factory=list)


def recipe_for(layout: Layout, settings: LabSettings, repository: str, has_python: bool) -> Recipe:
    """`has_python` says that the user's own interpreter already holds the Python dependencies."""
    plan = _Plan()
    builds_python = layout.is_python and not has_python
    uses_node = layout.has("package.json") and not layout.tests(".py")
    if builds_python:
        plan.steps.append(_CREATE)
    if settings.install and not has_python:
        plan.steps += settings.install
        declared = [path for path in layout.files if is_dependency_file(path)]
        plan.inputs += [repository, *map(layout.text, [*declared, *settings.install_inputs])]
    else:
        if builds_python:
            _plan_python(plan, layout, repository)
        if uses_node:
            _plan_node(plan, layout)
    if layout.is_python:
        plan.steps.append(_ADD_PYTEST if builds_python else _LEND_PYTEST)
    if settings.dockerfile:
        declared = [path for path in layout.files if is_dependency_file(path)]
        plan.inputs += [repository, *map(layout.text, [layout.from_root(settings.dockerfile), *declared])]
    programs = (*(["node"] if uses_node else []), *programs_for(settings.services))
    versions = _python_versions(layout) if builds_python else None
    return Recipe("\n".join(plan.steps), layout.root, repr(plan.inputs), versions, programs)


def _plan_python(plan: _Plan, layout: Layout, repository: str) -> None:
    project = layout.table("pyproject.toml", "project")
    files = [path for path in layout.files if _REQUIREMENTS.fullmatch(path)]
    extras = [name for name in _FOR_TESTS if name in project.get("optional-dependencies", {})]
    groups = [name for name in _FOR_TESTS if name in layout.table("pyproject.toml", "dependency-groups")]
    chosen = [*(f"--extra={name}" for name in extras), *(f"--group={name}" for name in groups)]
    uv_lock = next((path for path in _here_and_above(layout, "uv.lock") if layout.has(path)), None)
    declared = {key: project.get(key) for key in ("name", "dependencies", "optional-dependencies")}
    plan.inputs += [declared, layout.table("pyproject.toml", "dependency-groups"), _requirements_text(layout, files)]
    requirements = [f"--requirement={path}" for path in files]
    is_dynamic = "dependencies" in project.get("dynamic", []) or (not project and layout.has("setup.py"))
    if uv_lock:
        export = shlex.join(["export", "--quiet", "--frozen", "--no-hashes", "--no-emit-project", *chosen])
        plan.steps += [f'"$UV" {export} >/tmp/locked.txt', f"{_INSTALL} --requirement /tmp/locked.txt"]
        plan.inputs.append(layout.text(uv_lock))
    elif layout.has("poetry.lock"):
        plan.steps.append(_install(["--no-deps"], _poetry_pins(layout.table("poetry.lock"))))
    elif is_dynamic:
        plan.steps.append(_install(requirements, ["--editable=.[test,tests,testing]"]))
    else:
        if project:
            requirements += ["--requirement=pyproject.toml", *chosen]
        plan.steps.append(_install([], [*requirements, *_poetry_ranges(layout)]))
    if is_dynamic or layout.table("pyproject.toml", "build-system"):
        # This adds the project's metadata and entry points; its code still comes from each trial's tree.
        plan.steps.append(f"{_INSTALL} --no-deps --editable . || true")
        plan.inputs += [repository, layout.text("setup.py"), layout.text("setup.cfg")]
    elif re.search(r"^\s*(?:-e|\.)", _requirements_text(layout, files), re.MULTILINE):
        plan.inputs.append(repository)


def _plan_node(plan: _Plan, layout: Layout) -> None:
    wanted = [layout.table("package.json", key) for key in ("dependencies", "devDependencies")]
    if any(wanted):
        plan.steps.append(f"({_NODE})")
        plan.inputs += [wanted, layout.text("package-lock.json")]


def _install(options: list[str], wanted: list[str]) -> str:
    return f"{_INSTALL} {shlex.join([*options, *wanted])}" if wanted else "true"


def _here_and_above(layout: Layout, name: str) -> list[str]:
    depth = 0 if layout.root == "." else layout.root.count("/") + 1
    return ["../" * steps + name for steps in range(depth + 1)]


def _requirements_text(layout: Layout, files: list[str]) -> str:
    """The files with all that they include."""
    found = list(files)
    for path in found:
        included = re.findall(r"^\s*(?:-[rc]|--requirement|--constraint)[ =]*(\S+)", layout.text(path), re.MULTILINE)
        found += sorted({posixpath.normpath(f"{path}/../{name}") for name in included} - set(found))
    return "\n".join(map(layout.text, found))


def _poetry_pins(lock: dict[str, Any]) -> list[str]:
    pins = []
    for package in lock.get("package", []):
        source, markers = package.get("source", {}), package.get("markers", "")
        if source.get("type") == "git":
            pin = f"{package['name']} @ git+{source['url']}@{source['resolved_reference']}"
        else:
            pin = (
                source["url"]
                if source.get("type") in ("directory", "file", "url")
                else "{name}=={version}".format(**package)
            )
        condition = " or ".join(f"({each})" for each in markers.values()) if isinstance(markers, dict) else markers
        pins.append(f"{pin} ; {condition}" if condition and "extra" not in condition else pin)
    return pins


def _poetry_ranges(layout: Layout) -> list[str]:
    poetry = layout.table("pyproject.toml", "tool", "poetry")
    tables = [poetry.get("dependencies", {}), poetry.get("dev-dependencies", {})]
    tables += [group.get("dependencies", {}) for name, group in poetry.get("group", {}).items() if name in _FOR_TESTS]
    return [name + _specifier(wanted) for table in tables for name, wanted in table.items() if name != "python"]


def _specifier(wanted: object) -> str:
    """Poetry's notation for a range of versions, in the standard one."""
    text = str(wanted.get("version", "*") if isinstance(wanted, dict) else wanted).strip()
    if match := re.fullmatch(r"([\^~])(\d+(?:\.\d+)*)", text):
        parts = match[2].split(".")
        first_nonzero = next((index for index, part in enumerate(parts) if int(part)), len(parts) - 1)
        fixed = parts[: first_nonzero + 1 if match[1] == "^" else 2]
        return f">={match[2]},=={'.'.join(fixed)}.*"
    return f"=={text}" if text[:1].isdigit() else text if text[:1] in "<>=!~" else ""


def _python_versions(layout: Layout) -> str:
    poetry = layout.table("pyproject.toml", "tool", "poetry", "dependencies").get("python", "*")
    versions = layout.table("pyproject.toml", "project").get("requires-python") or _specifier(poetry)
    try:
        return str(SpecifierSet(versions))
    except InvalidSpecifier:
        return ""
