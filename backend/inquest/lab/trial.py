"""One file that fails while the fault is there, ready to be tried on any tree."""

import ast
import shlex
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from inquest.domain.errors import SourceError
from inquest.domain.lab import TestRun
from inquest.lab.bench import Bench
from inquest.lab.failures import FAILED_OTHERWISE, error_of, is_same_failure, is_same_kind, judge
from inquest.lab.layout import Layout, is_test
from inquest.lab.results import Error, LinesRun
from inquest.lab.runners import runner_for
from inquest.lab.trees import Files

_INTERPRETERS = {
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), ("node",)),
    ".py": ("python",),
    ".sh": ("sh",),
    ".rb": ("ruby",),
    ".php": ("php",),
    ".pl": ("perl",),
    ".go": ("go", "run"),
}
_KEPT_CHARACTERS = 12_000
_SHORTEST_PATIENCE_SECONDS = 15


@dataclass(frozen=True)
class Check:
    path: str
    source: str
    argv: tuple[str, ...]
    is_test: bool
    """A test runner runs it, as opposed to an interpreter."""


def holds_tests(source: str) -> bool:
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError):
        return False
    members = [*body, *(member for node in body if isinstance(node, ast.ClassDef) for member in node.body)]
    tests = {
        n.name for n in members if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef) if n.name.startswith("test")
    }
    # A script may call its own function `test_…`; it is then still a script.
    calls = [node.value.func for node in body if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]
    return bool(tests - {call.id for call in calls if isinstance(call, ast.Name)})


def check_at(path: str, source: str, layout: Layout, test_command: str | None) -> Check:
    local, suffix = layout.from_root(path), PurePosixPath(path).suffix
    if suffix == ".py" and holds_tests(source):
        return Check(path, source, tuple(runner_for(local, source, layout, test_command or "")), is_test=True)
    if source.startswith("#!") and suffix not in _INTERPRETERS.keys() - {".sh"}:
        return Check(path, source, (*source[2:].partition("\n")[0].split(), local), is_test=False)
    if suffix not in _INTERPRETERS:
        raise SourceError(f"Inquest cannot tell what runs {PurePosixPath(path).name}; start it with a #! line.")
    return Check(path, source, (*_INTERPRETERS[suffix], local), is_test=False)


class Trial:
    """Remembers every run by the contents it ran on, so that no step repeats another's work."""

    def __init__(self, bench: Bench, check: Check, expected_error: str | None) -> None:
        self.check = check
        self.error: Error | None = None
        """How it fails where the fault was first seen. Once this is set, only the same failure is red."""
        self.model: Error | None = None
        """For a test made from a script: how the script fails."""
        self._bench = bench
        self._expected = expected_error
        self._seconds = bench.settings.trial_seconds
        self._runs: defaultdict[str, list[tuple[TestRun, Error]]] = defaultdict(list)

    def establish(self, revision: str, attempts: int = 1) -> TestRun:
        """Run it where the fault is, again if it passes, and take that failure as the one to look for."""
        runs = self._repeat(revision, 1, {})
        if runs[0][0].outcome == "passed":
            runs = self._repeat(revision, attempts, {})
        run, error = next((each for each in runs if each[0].outcome == "failed"), runs[0])
        if run.outcome == "failed" and self.error is None:
            self.error = error
            # A revision or a partial revert may loop for ever, and must not cost the whole limit each time.
            self._seconds = min(self._seconds, max(_SHORTEST_PATIENCE_SECONDS, 10 * run.seconds))
        return run.model_copy(update={"revision": revision})

    def run(self, base: str, files: Files | None = None) -> TestRun:
        return self.repeat(base, 1, files)[0]

    def repeat(self, base: str, times: int, files: Files | None = None) -> list[TestRun]:
        return [run.model_copy(update={"revision": base}) for run, _ in self._repeat(base, times, files or {})]

    def lines_run(self, base: str) -> LinesRun:
        """The lines of the project's Python functions that it runs, by file."""
        if not self.check.path.endswith(".py"):
            return {}
        tree = self._bench.trees.with_files(base, {self.check.path: self.check.source})
        seen = self._bench.run(tree, ["env", "INQUEST_TRACE=1", *self.check.argv], lambda: self._seconds)
        return {path: lines for path, lines in seen.lines_run.items() if path != self.check.path}

    def _repeat(self, base: str, times: int, files: Files) -> list[tuple[TestRun, Error]]:
        tree = self._bench.trees.with_files(base, {**files, self.check.path: self.check.source})
        known = self._runs[tree]
        known += self._bench.each(lambda _: self._run_once(tree), range(times - len(known)))
        return known[:times]

    def _is_the_fault(self, error: Error) -> bool:
        if self.error and not self._expected:
            return is_same_failure(self.error, error, self.check.path)
        return self.model is None or is_same_kind(self.model, error)

    def _run_once(self, tree: str) -> tuple[TestRun, Error]:
        check, command = self.check, shlex.join(self.check.argv)
        try:
            seen = self._bench.run(tree, check.argv, lambda: self._seconds)
        except SourceError as problem:
            return TestRun(revision=tree, outcome="untestable", command=command, reason=str(problem)), Error("", "")
        outcome, reason = judge(seen, check.path, check.is_test, self._expected)
        error = error_of(seen)
        if outcome == "failed" and not self._is_the_fault(error):
            outcome, reason = "untestable", f"{FAILED_OTHERWISE}{error}"
        known = self._bench.trees.entries(tree)
        paths = [frame.path for frame in reversed(error.frames) if frame.path in known and frame.path != check.path]
        run = TestRun(
            revision=tree,
            outcome=outcome,
            command=command,
            output=shortened(seen.result.output),
            reason=reason,
            files=[path for path in dict.fromkeys(paths) if not is_test(path)] if outcome != "passed" else [],
            seconds=seen.result.seconds,
        )
        return run, error


def shortened(output: str) -> str:
    if len(output) <= _KEPT_CHARACTERS:
        return output
    start, end = output[: _KEPT_CHARACTERS // 3], output[-_KEPT_CHARACTERS * 2 // 3 :]
    return "\n".join([start.rpartition("\n")[0], "[…]", end.partition("\n")[2]])
