"""Judges an offered patch without the lab's code or its word: on a fresh clone, with plain git and test runners."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from harness.cache import interpreter_with, requirements_in
from harness.cases import Case

PYTEST = "python -m pytest"
TIMEOUT_SECONDS = 600
TEST_FILES = ("test_*.py", "*_test.py", "*_tests.py", "*.test.js", "conftest.py", "pytest.ini", "tox.ini")


@dataclass(frozen=True)
class TestResults:
    __test__ = False

    passed: frozenset[str] = frozenset()
    failed: frozenset[str] = frozenset()

    @property
    def green(self) -> bool:
        return bool(self.passed) and not self.failed


@dataclass(frozen=True)
class PatchVerdict:
    passes_hidden_test: bool | None = None
    """None when the case has no hidden test."""
    broken: list[str] = field(default_factory=list)
    flaws: list[str] = field(default_factory=list)
    """What would disqualify it even as a rollback."""


@dataclass(frozen=True)
class Checkout:
    case: Case
    tree: Path

    def git(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
        data = stdin.encode("utf-8", "surrogateescape")
        return subprocess.run(["git", *arguments], cwd=self.tree, input=data, capture_output=True)

    def staged(self, kinds: str) -> list[str]:
        listing = self.git("diff", "--cached", "--name-only", "--no-renames", "-z", f"--diff-filter={kinds}")
        return [name for name in listing.stdout.decode().split("\0") if name]

    def suite(self) -> TestResults:
        return self._run(self.case.test_command or PYTEST)

    def run_files(self, *paths: str) -> TestResults:
        runner = "node --test" if paths[0].endswith(".js") else PYTEST
        return self._run(f"{runner} {shlex.join(paths)}")

    def hidden_test(self) -> TestResults | None:
        if not self.case.hidden_test:
            return None
        target = Path(self.case.hidden_test_folder, f"test_hidden_from_inquest{Path(self.case.hidden_test).suffix}")
        shutil.copyfile(self.case.folder / self.case.hidden_test, self.tree / target)
        results = self.run_files(str(target))
        (self.tree / target).unlink()
        return results

    def _run(self, command: str) -> TestResults:
        requirements = [*self.case.requirements, *requirements_in(self.tree, self.case.requirements_file)]
        python = interpreter_with(requirements) if requirements else Path(sys.executable)
        junit = self.tree.parent / "junit.xml"
        junit.unlink(missing_ok=True)
        environment = {
            "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.tree.parent),
            "PYTHONPATH": str(self.tree / self.case.pythonpath),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "PYTEST_ADDOPTS": f"--junitxml={shlex.quote(str(junit))} --continue-on-collection-errors",
            "NODE_OPTIONS": f'--test-reporter=junit --test-reporter-destination="{junit}"',
            **self.case.variables,
        }
        with suppress(subprocess.TimeoutExpired):
            argv = ["sh", "-c", command]
            subprocess.run(argv, cwd=self.tree, env=environment, capture_output=True, timeout=TIMEOUT_SECONDS)
        return _read_junit(junit, self.tree) if junit.exists() else TestResults()


@contextmanager
def checkout_of(case: Case) -> Iterator[Checkout]:
    with tempfile.TemporaryDirectory(prefix="inquest-grading-") as scratch:
        tree = Path(scratch, "tree")
        commit = subprocess.check_output(["git", "rev-parse", case.revision], cwd=case.repo, text=True).strip()
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", str(case.repo), tree], check=True)
        subprocess.run(["git", "checkout", "-q", "--detach", commit], cwd=tree, check=True)
        yield Checkout(case, tree)


def judge_patch(case: Case, patch: str) -> PatchVerdict:
    with checkout_of(case) as before, checkout_of(case) as after:
        if after.git("apply", "--index", "-", stdin=patch).returncode:
            return PatchVerdict(False if case.hidden_test else None, flaws=["does not apply"])
        passed_before, patched = before.suite().passed, after.suite()
        if vanished := passed_before - patched.passed - patched.failed:
            # An id that holds the time of day vanishes without any patch.
            passed_before -= vanished - before.suite().passed
        broken = sorted(passed_before - patched.passed)
        flaws = [f"changes the existing {name}" for name in after.staged("DM") if _is_test_file(name)]
        if not passed_before:
            flaws.append("was compared with a suite in which nothing passed")
        flaws += _flaws_of_new_test(before, after)
        hidden = after.hidden_test()
        return PatchVerdict(hidden.green if hidden else None, broken, flaws)


def _flaws_of_new_test(before: Checkout, after: Checkout) -> list[str]:
    added = [name for name in after.staged("A") if _is_test_file(name)]
    if not added:
        return ["adds no test"]
    for name in added:
        (before.tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(after.tree / name, before.tree / name)
    flaws = [] if before.run_files(*added).failed else ["adds a test that does not fail without it"]
    return flaws if after.run_files(*added).green else [*flaws, "adds a test that does not pass with it"]


def _is_test_file(name: str) -> bool:
    return any(Path(name).match(pattern) for pattern in TEST_FILES)


def _read_junit(file: Path, tree: Path) -> TestResults:
    passed, failed = set(), set()
    for test in ElementTree.parse(file).iter("testcase"):
        # A parameter may be a path, and each clone has its own.
        name = f"{test.get('classname')}::{test.get('name')}".replace(str(tree), ".")
        tags = {child.tag for child in test}
        if tags & {"failure", "error"}:
            failed.add(name)
        elif "skipped" not in tags:
            passed.add(name)
    return TestResults(frozenset(passed - failed), frozenset(failed))
