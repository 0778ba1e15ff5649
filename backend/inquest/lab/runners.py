"""The commands that run one test file the way the project runs its suite."""

import itertools
import re
import shlex

from inquest.lab.layout import Layout

_KEPT_OPTIONS = ("--ds=", "--import-mode=", "--rootdir=", "--asyncio-mode=")
_PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "conftest.py", "tests/conftest.py")


def runner_for(local_path: str, source: str, layout: Layout, test_command: str) -> list[str]:
    if "TestCase" in source and "pytest" not in source and "pytest" not in test_command:
        words = _words(test_command)
        if "manage.py" in test_command:
            settings = [word for word in words if word.startswith("--settings=")]
            module = local_path.removesuffix(".py").replace("/", ".")
            return [*_with_variables(_assignments(words)), "python", "manage.py", "test", *settings, module]
        if "unittest" in test_command:
            return [*_with_variables(_assignments(words)), "python", "-m", "unittest", local_path]
    return [*pytest_command(layout, test_command), "-q", "--tb=short", local_path]


def pytest_command(layout: Layout, test_command: str) -> list[str]:
    """pytest with the suite's own variables and settings, but not its choice of files."""
    words = _words(test_command)
    options = [word for word in words if word.startswith(_KEPT_OPTIONS)]
    if "pytest" in test_command:
        options += [
            part for pair in itertools.pairwise(words) if pair[0] in ("-o", "-p", "-c", "--ds") for part in pair
        ]
    variables = [*_django_settings(layout, test_command), *_assignments(words)]
    return [*_with_variables(variables), "python", "-m", "pytest", *options]


def _django_settings(layout: Layout, test_command: str) -> list[str]:
    """Name the settings only where the project's own pytest configuration does not."""
    configuration = "".join(map(layout.text, _PYTEST_SETTINGS))
    if re.search(r"DJANGO_SETTINGS_MODULE|--ds\b|settings\.configure", configuration) or "--ds" in test_command:
        return []
    named = re.search(r"--settings[= ]([\w.]+)", test_command)
    named = named or re.search(r"""DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)""", layout.text("manage.py"))
    return [f"DJANGO_SETTINGS_MODULE={named[1]}"] if named else []


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []


def _assignments(words: list[str]) -> list[str]:
    return list(itertools.takewhile(lambda word: re.match(r"\w+=", word), words))


def _with_variables(assignments: list[str]) -> list[str]:
    return ["env", *assignments] if assignments else []
