"""Turns what a revision declares into the script that installs it."""

from inquest.lab.environment.node import node_plan, uses_node, workspace_of
from inquest.lab.environment.packages import is_dependency_file
from inquest.lab.environment.plan import Plan
from inquest.lab.environment.python import INSTALL, declaring_folders, python_plan, python_versions
from inquest.lab.layout import Layout
from inquest.lab.sandbox.contract import ENVIRONMENT, Recipe
from inquest.lab.services import programs_for
from inquest.settings.lab import LabSettings

LENT_PYTEST = f"{ENVIRONMENT}/pytest"
"""Where pytest goes when the user's own interpreter lacks it."""

_CREATE = f"""\
export VIRTUAL_ENV={ENVIRONMENT} UV_PROJECT_ENVIRONMENT={ENVIRONMENT} UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
export UV_COMPILE_BYTECODE=1 UV_PYTHON={ENVIRONMENT}/bin/python SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0
"$UV" venv --quiet --no-project --allow-existing --python "$PYTHON" {ENVIRONMENT}"""
# The newest pytest would upgrade what it shares with the project, and so hide or invent a version change.
_NOTE_VERSIONS = '"$UV" pip freeze --python {} 2>/dev/null | grep == >/tmp/versions.txt || true'
_INSTALL_PYTEST = f"{INSTALL} --constraint /tmp/versions.txt pytest"
# Collecting nothing compiles pytest and its plugins, which cannot happen once the environment is read-only.
_ADD_PYTEST = f"""\
{_NOTE_VERSIONS.format(ENVIRONMENT)}
python -I -c 'import pytest' 2>/dev/null || UV_COMPILE_BYTECODE=0 {_INSTALL_PYTEST}
(mkdir /tmp/empty && cd /tmp/empty && python -m pytest -q >/dev/null 2>&1) || true"""
_LEND_PYTEST = f"""\
{_NOTE_VERSIONS.format('"$PYTHON"')}
"$PYTHON" -I -c 'import pytest' 2>/dev/null || {_INSTALL_PYTEST} --python "$PYTHON" --target {LENT_PYTEST} || true"""


def recipe_for(layout: Layout, settings: LabSettings, repository: str, has_python: bool) -> Recipe:
    """`has_python` says that the user's own interpreter already holds the Python dependencies."""
    builds_python = layout.is_python and not has_python
    plan = Plan([_CREATE] if builds_python else [])
    declared = [path for path in layout.files if is_dependency_file(path)]
    if settings.install and not has_python:
        plan.add(Plan(settings.install, [repository, *map(layout.text, [*declared, *settings.install_inputs])]))
    else:
        if builds_python:
            plan.add(python_plan(layout, repository))
        if uses_node(layout):
            plan.add(node_plan(layout))
    if layout.is_python:
        plan.steps.append(_ADD_PYTEST if builds_python else _LEND_PYTEST)
    if settings.dockerfile:
        plan.inputs += [repository, *map(layout.text, [layout.from_root(settings.dockerfile), *declared])]
    programs = (*(["node"] if uses_node(layout) else []), *programs_for(settings.services))
    versions = python_versions(layout) if builds_python else None
    return Recipe("\n".join(plan.steps), layout.root, repr(plan.inputs), versions, programs)


def installs_from(layout: Layout) -> list[Layout]:
    """The folders whose manifests and locks decide this one's environment."""
    python = declaring_folders(layout) if layout.is_python else []
    return [layout, *python, *([workspace_of(layout)] if uses_node(layout) else [])]
