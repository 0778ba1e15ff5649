"""The lab's front door: reproduce, bisect, minimise and prove."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from inquest.domain.errors import SourceError
from inquest.domain.events import LabProgress
from inquest.domain.lab import Bisection, CommandResult, PackageChange, PatchAttempt, Reproduction, TestRun
from inquest.lab.bench import Bench
from inquest.lab.bisect import REPEATS, Bisector
from inquest.lab.environment.packages import package_changes
from inquest.lab.failures import FAILED_OTHERWISE
from inquest.lab.guard import protection
from inquest.lab.prove import Origin, Prover
from inquest.lab.reproductions import Reproductions
from inquest.lab.revert.carry import Reversal
from inquest.lab.revert.cures import Cures
from inquest.lab.revert.search import RevertSearch
from inquest.lab.revert.steps import Pin
from inquest.lab.runners import pytest_command
from inquest.lab.suite import Suite
from inquest.sources.git import EMPTY_TREE

_MOST_CANDIDATES_REVERTED = 12
_RECENT_COMMITS = 200


class Laboratory:
    def __init__(self, bench: Bench, revision: str, test_command: str | None, cache: Path) -> None:
        self.revision = revision
        self._bench = bench
        self._layout = bench.layout(revision)
        self.root = self._layout.root
        """The folder of the repository in which every command starts."""
        self.test_command = test_command or self._layout.test_command
        self._suite = Suite(bench, self.test_command, cache) if self.test_command else None
        self._reproductions = Reproductions(bench, self.test_command or "")

    def run(
        self,
        argv: Sequence[str],
        revision: str | None = None,
        files: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> CommandResult:
        """Run any command on a throwaway tree, to which `files` are added by their paths in the repository."""
        tree = self._bench.trees.with_files(self._commit(revision), files or {})
        return self._bench.run(tree, argv, lambda: timeout or self._bench.settings.trial_seconds).result

    def test_path(self, stem: str) -> str:
        """Where a new Python test goes in the repository, by the project's convention."""
        return self._layout.test_path(stem)

    def pytest_command(self, *arguments: str) -> list[str]:
        """pytest as it runs a reproduction, for `run`."""
        return [*pytest_command(self._layout, self.test_command or ""), *arguments]

    def try_one_test(self) -> str:
        """Build the environment and run as little of the suite as its runner allows. Says what passed."""
        if self._suite is None:
            raise SourceError("No tests were found, so no patch can be proven; set test_command.")
        return self._suite.sample(self.revision)

    def reproduce(self, reproduction: Reproduction, revision: str | None = None) -> TestRun:
        commit = self._commit(revision)
        trial = self._reproductions.trial(reproduction, self.revision, commit)
        # Someone who brings a script has seen it fail, if perhaps not every time.
        attempts = REPEATS if reproduction.origin == "user" else 1
        run = trial.establish(commit, attempts) if commit == self.revision else trial.run(commit)
        outcome = "could not be tested" if run.outcome == "untestable" else run.outcome
        message = f"The reproduction {outcome} at {run.revision[:8]}"
        self._bench.report(LabProgress(stage="reproduce", message=message, commit=commit, outcome=run.outcome))
        return run

    def bisect(self, reproduction: Reproduction, suspects: Sequence[str] = ()) -> Bisection:
        trial = self._reproductions.trial(reproduction, self.revision)
        red = trial.establish(self.revision, REPEATS)
        if red.outcome != "failed":
            return Bisection(steps=[red], note=_not_red(red))
        found = Bisector(self._bench, trial, self.revision).search(suspects)
        cures = Cures(self._bench, trial, self.revision)
        if 0 < len(found.candidates) <= _MOST_CANDIDATES_REVERTED:
            self._choose_among_candidates(found, cures, reproduction)
        if found.culprit is None:
            found.warnings += self._hidden_versions(found)
        elif self._bench.sandbox.host_python is None:
            found.packages = self._guilty_packages(found.culprit, cures)
        return found

    def revert(self, reproduction: Reproduction, culprit: str) -> PatchAttempt:
        """Minimise the culprit's reversal on the deployed code, and prove it."""
        trial = self._reproductions.trial(reproduction, self.revision)
        red = trial.establish(self.revision, REPEATS)
        if red.outcome != "failed":
            return PatchAttempt(refusal=_not_red(red), output=red.output)
        cures, prover = Cures(self._bench, trial, self.revision), self._prover(reproduction, self.revision)
        return RevertSearch(self._bench, self._reversal(self._commit(culprit)), cures, prover, self._suite).best()

    def prove(
        self, reproduction: Reproduction, source_patch: str, origin: Origin, base: str | None = None
    ) -> PatchAttempt:
        """Add the regression test to a patch, and prove both. The patch may already hold that very test."""
        commit, trees = self._commit(base), self._bench.trees
        run = self._reproductions.trial(reproduction, self.revision, commit).establish(commit, REPEATS)
        if run.outcome != "failed":
            return PatchAttempt(refusal=_not_red(run), output=run.output)
        try:
            changed = trees.with_patch(commit, source_patch if source_patch.endswith("\n") else f"{source_patch}\n")
        except SourceError as error:
            return PatchAttempt(refusal=f"The patch does not apply to {commit[:10]}: {error}")
        return self._prover(reproduction, commit).prove(changed, origin)

    def _choose_among_candidates(self, found: Bisection, cures: Cures, reproduction: Reproduction) -> None:
        guilty = [commit for commit in found.candidates if cures.works(self._reversal(commit).carried())]
        oldest = found.candidates[-1]
        reasons = {step.revision: step.reason for step in found.steps}
        # Only a person's script says what is right at every revision; a recorded result may just have gone stale.
        has_failed_throughout = reproduction.origin == "user" and all(
            reasons.get(commit, "").startswith(FAILED_OTHERWISE) for commit in found.candidates[1:]
        )
        if len(guilty) == 1:
            culprit, why = guilty[0], f"{found.note} Of these commits, only reverting {guilty[0][:10]} cures the fault."
        elif has_failed_throughout:
            culprit, why = oldest, f"The reproduction has not passed since {oldest[:10]}. {reasons[oldest]}"
        else:
            return
        found.warnings.append(why)
        found.culprit, found.candidates, found.note = culprit, [], ""

    def _prover(self, reproduction: Reproduction, base: str) -> Prover:
        return Prover(self._bench, self._suite, base, self._reproductions.as_tests(reproduction, self.revision, base))

    def _reversal(self, commit: str) -> Reversal:
        protected = protection(self._bench.trees, self.revision, self.test_command or "")
        return Reversal(self._bench.trees, self._parent(commit), commit, self.revision, protected)

    def _guilty_packages(self, culprit: str, cures: Cures) -> list[PackageChange]:
        """Of the versions that the culprit changed, those whose pinning back cures the fault."""
        pins = self._reversal(culprit).pins
        cures.restart_clock()
        cure = cures.smallest(pins) if pins and cures.works(pins) else None
        names = [step.package for step in cure or [] if isinstance(step, Pin)]
        return [
            each for each in package_changes(self._bench.trees, self._parent(culprit), culprit) if each.name in names
        ]

    def _hidden_versions(self, found: Bisection) -> list[str]:
        """The user's interpreter holds one version of each package, whichever revision runs on it."""
        if self._bench.sandbox.host_python is None:
            return []
        recent = self._bench.repository.text("rev-list", "--first-parent", f"-{_RECENT_COMMITS}", self.revision, "--")
        changes = package_changes(self._bench.trees, found.last_good or recent.split()[-1], self.revision)
        bumps = [f"{each.name} {each.before} to {each.after}" for each in changes if each.before and each.after]
        remedy = "omit --python to give each revision its own environment"
        return [f"--python hid a change of versions ({', '.join(bumps[:5])}); {remedy}."] if bumps else []

    def _parent(self, commit: str) -> str:
        return self._bench.repository.resolve(f"{commit}^") or EMPTY_TREE

    def _commit(self, revision: str | None) -> str:
        commit = self._bench.repository.resolve(revision) if revision else self.revision
        if commit is None:
            raise SourceError(f"The repository has no commit {revision}; name another.")
        return commit


def _not_red(run: TestRun) -> str:
    if run.outcome == "passed":
        return f"The reproduction passes at {run.revision[:10]}, so the fault is not there."
    return f"The reproduction cannot be tested at {run.revision[:10]}. {run.reason}"
