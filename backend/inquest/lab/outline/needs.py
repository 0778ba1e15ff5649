"""What a service's tests need: a command, dependencies, servers and variables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from inquest.lab.environment.packages import is_dependency_file
from inquest.lab.environment.recipe import installs_from
from inquest.lab.layout import Layout
from inquest.lab.outline.services import FoundService, Tree
from inquest.lab.services import variables_for
from inquest.settings.lab import LabSettings

_OTHER_TEST_COMMANDS = {"go.mod": "go test ./...", "Cargo.toml": "cargo test", "Gemfile": "bundle exec rake test"}
_NOT_INSTALLED = ("go.mod", "Cargo.toml", "Gemfile", "Pipfile", "environment.yml", "yarn.lock", "pnpm-lock.yaml")
_CLIENTS = {
    "postgresql": r'(?<![\w-])(?:psycopg2?(?:-binary)?|asyncpg|pg8000)(?![\w-])|"pg"',
    "redis": r"(?<![\w-])(?:redis|django-redis|aioredis|ioredis|bullmq)(?![\w-])",
}
_DATABASE = r"(?:\w+_)?(?:DB|DATABASE|POSTGRES|POSTGRESQL|SQL)_"
_VARIABLES = {
    "postgresql": {
        rf"{_DATABASE}(?:URL|URI|DSN)": "{DATABASE_URL}",
        rf"{_DATABASE}(?:HOST|SERVER)": "{PGHOST}",
        rf"{_DATABASE}PORT": "5432",
        rf"{_DATABASE}(?:NAME|DB|DATABASE|USER|USERNAME|PASSWORD|PASS)": "postgres",
    },
    "redis": {
        r"(?:\w+_)?(?:REDIS|CACHE|BROKER)_(?:URL|URI)|CELERY_RESULT_BACKEND": "{REDIS_URL}",
        r"(?:\w+_)?REDIS_HOST": "127.0.0.1",
        r"(?:\w+_)?REDIS_PORT": "6379",
    },
}
_ANY_VALUE_SERVES = {r"(?:\w+_)?SECRET_KEY": "test"}
_READS_VARIABLE = r"""(?:environ(?:\.get)?|getenv|\benv(?:\.\w+)?|\bconfig)\s*[(\[]\s*["']([A-Z][A-Z0-9_]+)["']"""
_REQUIRES_VARIABLE = r"""environ\[["']([A-Z][A-Z0-9_]+)["']\](?!\s*=[^=])"""


@dataclass(frozen=True)
class Needs:
    test_command: str | None
    dependency_files: list[str]
    """As paths in the repository."""
    lab: LabSettings
    open_questions: list[str]
    """What a person still has to settle, as whole sentences."""


def find_needs(tree: Tree, service: FoundService) -> Needs:
    layout = service.layout
    files = _dependency_files(installs_from(layout))
    shared = [*filter(is_dependency_file, service.shared), *_dependency_files(map(tree.layout, service.shared))]
    # A lock also lists what other services and optional features use.
    manifests = [path for path in (*files, *shared) if "lock" not in PurePosixPath(path).name]
    declared = "\n".join(layout.text(layout.from_root(path)) for path in manifests)
    declared = re.sub(r"#.*", "", declared)
    kinds = [kind for kind, client in _CLIENTS.items() if re.search(client, declared, re.IGNORECASE)]
    lab = LabSettings.model_validate({"services": [{"kind": kind} for kind in kinds]})
    code = tree.lines(r"env|config\(", [layout.root, *service.shared])
    lab.variables = _variables(code, lab)
    command = _test_command(layout, declared)
    return Needs(command, files, lab, _open_questions(layout, command, code, lab))


def _dependency_files(folders: Iterable[Layout]) -> list[str]:
    found = [
        folder.in_repository(path)
        for folder in folders
        for path in folder.files
        if is_dependency_file(path) and str(PurePosixPath(path).parent) in (".", "requirements")
    ]
    return list(dict.fromkeys(found))


def _test_command(layout: Layout, declared: str) -> str | None:
    command = layout.test_command
    if command and "manage.py" in command:
        if "pytest-django" in declared:
            return "python -m pytest -q"
        for_tests = r"[\w/]*(?:settings/test(?:s|ing)?|settings_test|/test_settings)\.py"
        modules = [path for path in layout.files if re.fullmatch(for_tests, path) and "def " not in layout.text(path)]
        if modules:
            return f"{command} --settings={modules[0].removesuffix('.py').replace('/', '.')}"
    return command or next((other for name, other in _OTHER_TEST_COMMANDS.items() if layout.has(name)), None)


def _variables(code: str, lab: LabSettings) -> dict[str, str]:
    """Points the variables that the code reads at the throwaway servers."""
    offered = variables_for(lab)
    values = {pattern: value for server in lab.services for pattern, value in _VARIABLES[server.kind].items()}
    names = {*re.findall(_READS_VARIABLE, code), *re.findall(r"process\.env\.([A-Z][A-Z0-9_]+)", code)}
    return {
        name: value.format_map(offered)
        for name in sorted(names - offered.keys())
        for pattern, value in (values | _ANY_VALUE_SERVES).items()
        if re.fullmatch(pattern, name)
    }


def _open_questions(layout: Layout, command: str | None, code: str, lab: LabSettings) -> list[str]:
    questions = [] if command else ["No tests were found, so no patch can be proven until you set test_command."]
    if other := [name for name in _NOT_INSTALLED if any(folder.has(name) for folder in installs_from(layout))]:
        questions.append(f"Inquest does not install from {other[0]}; set lab.install, or name a lab.image.")
    if unset := sorted(set(re.findall(_REQUIRES_VARIABLE, code)) - variables_for(lab).keys()):
        questions.append(f"The code reads {', '.join(unset[:8])}; if tests need a value, add it to lab.variables.")
    return questions
