"""Installs the Python packages that a revision declares."""

import posixpath
import re
import shlex

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from inquest.lab.environment import poetry
from inquest.lab.environment.plan import FOR_TESTS, Plan, here_and_above
from inquest.lab.layout import Layout
from inquest.lab.sandbox.contract import PROJECT

INSTALL = '"$UV" pip install --quiet'

_REQUIREMENTS = re.compile(r"(?:(tests?)/)?(?:(\w+)[-_])?requirements(?:[-_./](\w+))?\.txt")
_FOR_RUNNING = ("", "base", "common", "main")
_FOR_PRODUCTION = ("prod", "production")


def declaring_folders(layout: Layout) -> list[Layout]:
    """The nearest folder that declares packages, and then the top of its uv workspace if it is a member of one."""
    home = next(filter(_declares_packages, here_and_above(layout)), layout)
    top = _locked_by_uv(home)
    return [home, top] if top and top is not home else [home]


def python_plan(layout: Layout, repository: str) -> Plan:
    home = declaring_folders(layout)[0]
    project, files = home.table("pyproject.toml", "project"), _requirements_files(home)
    listed = _with_includes(home, files)
    declared = {key: project.get(key) for key in ("name", "dependencies", "optional-dependencies")}
    plan = Plan([_enter(home)], [declared, home.table("pyproject.toml", "dependency-groups"), listed])
    requirements = [f"--requirement={path}" for path in files]
    poetry_wants = poetry.requirements(home.table("pyproject.toml", "tool", "poetry"))
    is_dynamic = "dependencies" in project.get("dynamic", []) or (not project and home.has("setup.py"))
    own = ["--requirement=pyproject.toml", *_for_tests(home)] if project and not is_dynamic else []
    if top := _locked_by_uv(home):
        plan.add(_uv_plan(home, top))
    elif home.has("poetry.lock"):
        pins = shlex.join(poetry.constraints(home.table("poetry.lock")))
        plan.steps += [f"printf '%s\\n' {pins} >/tmp/locked.txt", *_install([*own, *poetry_wants], "/tmp/locked.txt")]
    else:
        built = ["--editable=.[test,tests,testing]"] if is_dynamic else []
        plan.steps += _install([*requirements, *built, *own, *poetry_wants])
    if is_dynamic or home.table("pyproject.toml", "build-system"):
        # This adds the project's metadata and entry points; its code still comes from each trial's tree.
        plan.steps.append(f"{INSTALL} --no-deps --editable . || true")
        plan.inputs += [repository, home.text("setup.py"), home.text("setup.cfg")]
    elif re.search(r"^\s*(?:-e|\.)", listed, re.MULTILINE) or any("--editable" in each for each in poetry_wants):
        plan.inputs.append(repository)
    return plan


def python_versions(layout: Layout) -> str:
    home = declaring_folders(layout)[0]
    by_poetry = home.table("pyproject.toml", "tool", "poetry", "dependencies").get("python", "*")
    versions = home.table("pyproject.toml", "project").get("requires-python") or poetry.specifier(str(by_poetry))
    try:
        return str(SpecifierSet(versions))
    except InvalidSpecifier:
        return ""


def _declares_packages(layout: Layout) -> bool:
    tables = [layout.table("pyproject.toml", *keys) for keys in (["project"], ["tool", "poetry"])]
    return any(tables) or layout.has("setup.py") or layout.has("uv.lock") or bool(_requirements_files(layout))


def _for_tests(layout: Layout) -> list[str]:
    extras = layout.table("pyproject.toml", "project", "optional-dependencies")
    return [*(f"--extra={name}" for name in FOR_TESTS if name in extras), *(f"--group={g}" for g in _groups(layout))]


def _groups(layout: Layout) -> list[str]:
    older = ["dev"] if "dev-dependencies" in layout.table("pyproject.toml", "tool", "uv") else []
    groups = [*layout.table("pyproject.toml", "dependency-groups"), *(older if layout.has("uv.lock") else [])]
    return [name for name in FOR_TESTS if name in groups]


def _name(layout: Layout) -> str:
    return canonicalize_name(str(layout.table("pyproject.toml", "project").get("name", "")))


def _locked_by_uv(home: Layout) -> Layout | None:
    """The folder whose uv.lock covers this one."""
    top = next((each for each in here_and_above(home) if each.has("uv.lock")), None)
    return top if top is home or (top and _name(home) in top.table("uv.lock", "manifest").get("members", [])) else None


def _uv_plan(home: Layout, top: Layout) -> Plan:
    exports = [["--all-packages" if top is home else f"--package={_name(home)}", *_for_tests(home)]]
    # A workspace usually keeps the test tools of all its members at its top.
    if top is not home and (groups := _groups(top)):
        exports.append([f"--only-group={name}" for name in groups])
    export = '"$UV" export --quiet --frozen --no-hashes --no-emit-project'
    steps = [f"{export} {shlex.join(options)} >>/tmp/locked.txt" for options in exports]
    # The export names other members by their paths from the top.
    return Plan(
        [_enter(top), *steps, *_install(["--requirement=/tmp/locked.txt"]), _enter(home)], [top.text("uv.lock")]
    )


def _enter(layout: Layout) -> str:
    return shlex.join(["cd", f"{PROJECT}/{layout.root}"])


def _install(wanted: list[str], constraints: str | None = None) -> list[str]:
    options = [f"--constraint={constraints}"] if constraints else []
    return [f"{INSTALL} {shlex.join([*options, *wanted])}"] if wanted else []


def _requirements_files(layout: Layout) -> list[str]:
    purposes = {
        path: next(filter(None, reversed(match.groups())), "")
        for path in layout.files
        if (match := _REQUIREMENTS.fullmatch(path))
    }
    # Beside a base file, production's only adds servers and drivers, which often need a compiler.
    has_base = not set(_FOR_RUNNING).isdisjoint(purposes.values())
    wanted = {*(_FOR_RUNNING if has_base else _FOR_PRODUCTION), *FOR_TESTS, "local"}
    return [path for path, purpose in purposes.items() if purpose in wanted]


def _with_includes(layout: Layout, files: list[str]) -> str:
    found = list(files)
    for path in found:
        included = re.findall(r"^\s*(?:-[rc]|--requirement|--constraint)[ =]*(\S+)", layout.text(path), re.MULTILINE)
        found += sorted({posixpath.normpath(f"{path}/../{name}") for name in included} - set(found))
    return "\n".join(map(layout.text, found))
