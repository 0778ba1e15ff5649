"""The lab's front door: reproduce, bisect, minimise and prove."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from inquest.domain.errors import SourceError
from inquest.domain.events import LabProgress
from inquest.domain.lab import CommandResult, Reproduction, TestRun
from inquest.lab.bench import Bench
from inquest.lab.runners import pytest_command
from inquest.lab.trial import Check, Trial, check_at, holds_tests


class Laboratory:
    def __init__(self, bench: Bench, revision: str, test_command: str | None, cache: Path) -> None:
        self.revision = revision
        self._bench = bench
        self._layout = bench.layout(revision)
        self.root = self._layout.root
        """The folder of the repository in which every command starts."""
        self.test_command = test_command or self._layout.test_command
        self._trials: dict[tuple[Check, str | None], Trial] = {}

    def run(
        self,
        argv: Sequence[str],
        revision: str | None = None,
        files: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> CommandResult:
        """Run any command on a throwaway tree, to which `files` are added by their paths in the repository."""
        tree = self._bench.trees.with_files(self._commit(revision), files or {})
        return self._bench.run(tree, argv, timeout or self._bench.settings.trial_seconds).result

    def test_path(self, stem: str) -> str:
        """Where a new Python test goes in the repository, by the project's convention."""
        return self._layout.test_path(stem)

    def pytest_command(self, *arguments: str) -> list[str]:
        """pytest as it runs a reproduction, for `run`."""
        return [*pytest_command(self._layout, self.test_command or ""), *arguments]

    def reproduce(self, reproduction: Reproduction, revision: str | None = None) -> TestRun:
        commit = self._commit(revision)
        trial = self._trial(reproduction, commit)
        run = trial.establish(commit) if commit == self.revision else trial.run(commit)
        message = f"The reproduction {'could not be tested' if run.outcome == 'untestable' else run.outcome}"
        self._bench.report(LabProgress(stage="reproduce", message=message, commit=commit, outcome=run.outcome))
        return run

    def _trial(self, reproduction: Reproduction, commit: str) -> Trial:
        """The reproduction in the first place where it runs, since a script's relative imports assume one."""
        trials = [
            self._trials.setdefault(
                (check, reproduction.expected_error), Trial(self._bench, check, reproduction.expected_error)
            )
            for check in self._placements(reproduction)
        ]
        return next((trial for trial in trials if trial.run(commit).outcome != "untestable"), trials[0])

    def _placements(self, reproduction: Reproduction) -> list[Check]:
        file, layout = PurePosixPath(reproduction.filename), self._layout
        source = reproduction.source.removeprefix("\ufeff")
        among_tests = layout.test_path(file.stem, file.suffix)
        at_root = layout.in_repository(f"inquest_{file.name}" if layout.has(file.name) else file.name)
        if file.suffix != ".py":
            paths = [at_root, among_tests]
        elif not holds_tests(source):
            paths = [at_root]
        else:
            is_placed = len(file.parts) > 1 and not file.is_absolute() and ".." not in file.parts
            paths = [str(file) if is_placed and not layout.has(layout.from_root(str(file))) else among_tests]
        return [check_at(path, source, layout, self.test_command) for path in paths]

    def _commit(self, revision: str | None) -> str:
        commit = self._bench.repository.resolve(revision) if revision else self.revision
        if commit is None:
            raise SourceError(f"The repository has no commit {revision}; name another.")
        return commit
