"""Runs the project's tests before and after a patch, and compares them by id."""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from inquest.domain.base import Model
from inquest.domain.errors import SourceError
from inquest.domain.events import LabProgress
from inquest.domain.lab import SuiteComparison
from inquest.lab.bench import Bench
from inquest.lab.sandbox.containment import explain
from inquest.lab.sandbox.contract import RESULTS
from inquest.lab.trial import shortened

_WHOLE_COMMAND = "the test command"
"""Stands for the suite when its runner names no tests."""

MOST_TESTS_RERUN = 100
"""A patch that loses more than these does not owe it to chance."""

_UNTIL_ONE_PASSES = "*"
_SLOW_SECONDS = 45
_SHORTEST_PATIENCE_SECONDS = 30
_MANY_TEST_FILES = 60
_PYTHON_RUNNER = re.compile(r"pytest|unittest|manage\.py")


def last_words(output: str) -> str:
    """Why a suite did not run: its last error, or else its last line."""
    errors = re.findall(r"(?m)^(?:E +|ERROR: )?([\w.]*(?:Error|Exception)\b.*|.* was contained: .*)", output)
    return str(errors[-1] if errors else output.strip().rpartition("\n")[2])[:300]


class SuiteRun(Model):
    passed: set[str]
    reported: set[str]
    complete: bool
    seconds: float
    output: str


class Suite:
    def __init__(self, bench: Bench, command: str, cache: Path) -> None:
        self.command = command
        self.can_select = "pytest" in command
        self._bench = bench
        self._cache = cache / "baselines"
        self._whole_runs: dict[str, SuiteRun] = {}
        self._patience = math.inf

    def compare(self, base: str, patched: str, changed: list[str]) -> SuiteComparison:
        known = self._known_baseline(base)
        early = self._compare_related(base, patched, changed) if self._is_slow(base, known) else None
        message = "Running the project's tests before and after the patch"
        self._bench.report(LabProgress(stage="prove", message=message, estimate_seconds=known and known.seconds))
        before, after = self._bench.each(
            lambda tree: self._baseline(base) if tree == base else self._run(tree), [base, patched]
        )
        self._whole_runs[patched] = after
        # A run that was cut short says nothing about the tests that it never reached.
        lost = (before.passed - after.passed) & (before.passed if after.complete else after.reported)
        is_worth_a_rerun = 0 < len(lost) <= MOST_TESTS_RERUN and after.reported and after.complete
        flaky = self._flaky(base, patched, lost) if is_worth_a_rerun else set()
        is_complete = before.complete and after.complete
        return SuiteComparison(
            command=self.command,
            passed_before=len(before.passed),
            passed_after=len(after.passed),
            broken=sorted((lost - flaky) | (early if early and not is_complete else set())),
            flaky=sorted(flaky),
            complete=is_complete,
            output=after.output if before.passed and before.complete else before.output,
        )

    def sample(self, base: str) -> str:
        run = self._run(base, [_UNTIL_ONE_PASSES])
        if not run.passed:
            raise SourceError(f"No test of `{self.command}` passes ({last_words(run.output)}); check test_command.")
        return f"{min(run.passed)} passes in {self._bench.sandbox.name}"

    def caveats(self, base: str, patched: str, new_test: str) -> Iterator[str]:
        """What weakens the comparison of these two trees."""
        before, after = self._whole_runs[base], self._whole_runs[patched]
        if before.reported == {_WHOLE_COMMAND}:
            yield f"Only the exit status of {_WHOLE_COMMAND} was compared; make it print TAP or set lab.junit_xml."
        if any(PurePosixPath(new_test).stem in test for test in after.reported - after.passed - before.reported):
            yield f"{new_test} passes alone but not within the suite; isolate it before merging."

    def still_broken(self, tree: str, tests: Iterable[str]) -> set[str]:
        """A quick look at a few tests, where the runner lets us choose them."""
        return set(tests) - self._run(tree, tests).passed

    def _flaky(self, base: str, patched: str, lost: set[str]) -> set[str]:
        """Tests that pass with the patch after all, or that do not always pass without it."""
        # A test may behave otherwise when run alone, so only the whole suite can acquit it.
        if self.can_select and not self._any_doubt(base, patched, lost):
            return set()
        before, after = self._bench.each(self._run, [base, patched])
        return (lost & after.passed) | (lost - before.passed if before.complete and before.passed else set())

    def _any_doubt(self, base: str, patched: str, lost: set[str]) -> bool:
        without, with_patch = self._bench.each(lambda tree: self.still_broken(tree, lost), [base, patched])
        return bool(without) or with_patch != lost

    def _is_slow(self, base: str, known: SuiteRun | None) -> bool:
        return known.seconds > _SLOW_SECONDS if known else len(self._bench.layout(base).tests(".py")) > _MANY_TEST_FILES

    def _compare_related(self, base: str, patched: str, changed: list[str]) -> set[str]:
        """An early word from the tests that mention a changed module."""
        layout = self._bench.layout(base)
        modules = {PurePosixPath(path.removesuffix("/__init__.py")).stem for path in changed}
        mentioning = {path for module in modules for path in self._bench.trees.files_mentioning(base, module, "-w")}
        related = [
            path
            for path in layout.tests(".py")
            if layout.in_repository(path) in mentioning or any(module in PurePosixPath(path).stem for module in modules)
        ]
        if not related or not self.can_select:
            return set()
        before, after = self._bench.each(lambda tree: self._run(tree, related), [base, patched])
        broken = (before.passed - after.passed) & after.reported
        message = f"Of {len(before.passed)} related tests, {len(broken)} break; the rest of the suite follows"
        self._bench.report(LabProgress(stage="prove", message=message))
        return broken

    def _run(self, tree: str, selection: Iterable[str] | None = None) -> SuiteRun:
        seen = self._bench.run(tree, ["sh", "-c", self._script(tree)], self._time_limit, selection)
        result, passed, reported = seen.result, seen.passed, set(seen.tests)
        was_stopped = result.contained in ("time", "memory", "processes", "output")
        if not reported and not was_stopped and not _PYTHON_RUNNER.search(self.command):
            passed, reported = ({_WHOLE_COMMAND} if result.exit_code == 0 else set()), {_WHOLE_COMMAND}
        output = shortened(result.output)
        if result.contained and (was_stopped or not passed):
            output += f"\n{seen.unfinished_test or 'The suite'} was contained: {explain(result.contained)}."
        if was_stopped and seen.unfinished_test and result.seconds < self._bench.settings.suite_seconds:
            reported.add(seen.unfinished_test)
        if seen.foreign_import:
            passed, output = set(), f"{seen.foreign_import}, not from the tree under test; set lab.import_paths."
        return SuiteRun(
            passed=passed, reported=reported, complete=not was_stopped, seconds=result.seconds, output=output
        )

    def _script(self, tree: str) -> str:
        # Tests that are parametrised over a set would otherwise get other ids in each run.
        script = f'export PYTHONHASHSEED="${{PYTHONHASHSEED:-0}}"\n{self.command}'
        underlying = self.command + str(self._bench.layout(tree).table("package.json", "scripts").get("test", ""))
        if re.search(r"--test\b", underlying) and "--test-reporter" not in underlying:
            script = f"export NODE_OPTIONS=--test-reporter=tap\n{script}"
        reports = (
            self._bench.settings.junit_xml or "junit.xml report.xml test-results/*.xml target/surefire-reports/*.xml"
        )
        # A report that was committed must not speak for this run.
        collect = f'for file in {reports}; do n=$((n + 1)); cp "$file" {RESULTS}/$n.xml 2>/dev/null; done'
        return f"rm -f {reports}\n({script}\n)\nstatus=$?; n=1000\n{collect}\nexit $status"

    def _baseline_file(self, base: str) -> Path:
        identity = (
            base,
            self._bench.layout(base).root,
            self.command,
            self._bench.environment(base),
            self._bench.settings,
        )
        return self._cache / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}.json"

    def _known_baseline(self, base: str) -> SuiteRun | None:
        try:
            return self._whole_runs.get(base) or SuiteRun.model_validate_json(self._baseline_file(base).read_bytes())
        except (OSError, ValidationError):
            return None

    def _baseline(self, base: str) -> SuiteRun:
        run = self._whole_runs[base] = self._known_baseline(base) or self._run(base)
        if run.complete:
            self._patience = max(_SHORTEST_PATIENCE_SECONDS, 5 * run.seconds)
        # Only a slow suite is worth the risk that the machine changes before the next run.
        if run.seconds > _SLOW_SECONDS and run.complete and run.passed:
            self._cache.mkdir(parents=True, exist_ok=True)
            self._baseline_file(base).write_text(run.model_copy(update={"output": ""}).model_dump_json(), "utf-8")
        return run

    def _time_limit(self) -> float:
        """A patch may make a test loop for ever; the baseline tells how long is too long."""
        return min(self._bench.settings.suite_seconds, self._patience)
