"""Finds the commit at which a reproduction turned red."""

import itertools
import math
from collections.abc import Sequence
from pathlib import PurePosixPath

from inquest.analysis.diffs import can_run
from inquest.analysis.paths import is_test_path
from inquest.domain.events import LabProgress
from inquest.domain.lab import Bisection, TestRun
from inquest.lab.bench import Bench
from inquest.lab.trees import Files
from inquest.lab.trial import Trial

REPEATS = 3
_SUSPECTS_TRIED_FIRST = 3
_LATER_COMMITS_TRIED = 4
_MOST_PATHS = 500
_BLIND_PROBES = 6
"""How many revisions to try amid untestable ones before giving up on that stretch."""
_FLAKY_SAMPLE = 10
_MOST_CONFIRMATIONS = 30
_TOLERATED_MISS = 0.005


class Bisector:
    def __init__(self, bench: Bench, trial: Trial, deployed: str) -> None:
        self._bench = bench
        self._trial = trial
        self._deployed = deployed
        self._runs: dict[str, TestRun] = {}
        self._confirmations = 1
        self._warnings: list[str] = []

    def search(self, suspects: Sequence[str]) -> Bisection:
        self._measure_flakiness()
        found = self._among_suspects(suspects) or self._along(self._deployed)
        if found.culprit and self._was_mended_since(found.culprit):
            found = self._along(self._deployed)
        return found.model_copy(update={"steps": list(self._runs.values()), "warnings": self._warnings})

    def _measure_flakiness(self) -> None:
        runs = self._trial.repeat(self._deployed, REPEATS)
        self._runs[self._deployed] = _most_telling(runs)
        if any(run.outcome == "passed" for run in runs):
            failures = sum(run.outcome == "failed" for run in self._trial.repeat(self._deployed, _FLAKY_SAMPLE))
            needed = math.log(_TOLERATED_MISS) / math.log(1 - failures / (_FLAKY_SAMPLE + 2))
            self._confirmations = min(math.ceil(needed), _MOST_CONFIRMATIONS)
            self._warnings.append(
                f"The reproduction failed in only {failures} of {_FLAKY_SAMPLE} runs, "
                f"so a revision counted as healthy after {self._confirmations} passes in a row."
            )

    def _among_suspects(self, suspects: Sequence[str]) -> Bisection | None:
        repository = self._bench.repository
        commits = [commit for name in suspects[:_SUSPECTS_TRIED_FIRST] if (commit := repository.resolve(name))]
        for suspect in commits:
            parents = self._parents(suspect)
            if not parents or not repository.is_ancestor(suspect, self._deployed) or self._is_ruled_out(suspect):
                continue
            outcomes = self._bench.each(self._outcome, [suspect, *parents])
            if outcomes[0] == "failed" and set(outcomes[1:]) == {"passed"} and self._still_fails_after(suspect):
                return Bisection(culprit=suspect, last_good=parents[0])
        return None

    def _is_ruled_out(self, suspect: str) -> bool:
        is_ancestor = self._bench.repository.is_ancestor
        return any(
            is_ancestor(suspect, known) if run.outcome == "passed" else known != suspect and is_ancestor(known, suspect)
            for known, run in self._runs.items()
            if run.outcome != "untestable"
        )

    def _still_fails_after(self, suspect: str) -> bool:
        is_ancestor = self._bench.repository.is_ancestor
        return not any(run.outcome == "passed" and is_ancestor(suspect, known) for known, run in self._runs.items())

    def _was_mended_since(self, culprit: str) -> bool:
        """A fault that was mended and came back has two beginnings, and a search may meet the older one first."""
        repository = self._bench.repository
        files = [f":(literal){path}" for path in repository.commit(culprit).files if can_run(path)][:_MOST_PATHS]
        options = ("--first-parent", "--ancestry-path", f"-{_LATER_COMMITS_TRIED}", f"{culprit}..{self._deployed}")
        # The newest of them left these files as they are deployed.
        later = repository.text("rev-list", "--skip=1", *options, "--", *files).split()
        return "passed" in self._bench.each(self._outcome, later)

    def _along(self, tip: str) -> Bisection:
        """Search the first-parent line below a failing commit, and then the branch that a guilty merge brought in."""
        line = self._bench.repository.text("rev-list", "--first-parent", tip, "--").split()
        blind = 0
        while True:
            bad, good = self._bounds(line)
            gaps = self._untried_stretches(line, bad, good)
            at_edges = [gap for gap in gaps if gap[0] == bad + 1 or gap[-1] + 1 == good]
            blind += not at_edges
            if not gaps or blind > _BLIND_PROBES:
                break
            gap = at_edges[0] if at_edges else max(gaps, key=len)
            # Most culprits are recent, and old revisions are the least likely to run: reach back by doubling.
            is_open = good is None and gap[-1] == len(line) - 1
            probe = min(2 * gap[0] + 1, gap[-1]) if is_open else gap[len(gap) // 2]
            self._outcome(line[probe], remaining=(len(line) if good is None else good) - bad)
        if good is None:
            return self._without_healthy_revision(line[bad], is_oldest=bad == len(line) - 1)
        if good > bad + 1:
            note = (
                f"{good - bad - 1} of the commits between the last healthy and the first failing one cannot be tested."
            )
            return Bisection(last_good=line[good], candidates=line[bad:good], note=note)
        for merged in self._parents(line[bad])[1:]:
            if self._outcome(merged) == "failed" and (inner := self._along(merged)).last_good:
                return inner
        return Bisection(culprit=line[bad], last_good=line[good])

    def _bounds(self, line: list[str]) -> tuple[int, int | None]:
        """The places of the oldest failing commit and the newest passing one, counted from the tip."""
        known = [(place, self._runs[commit].outcome) for place, commit in enumerate(line) if commit in self._runs]
        good = next((place for place, outcome in known if outcome == "passed"), None)
        return max(place for place, outcome in known if outcome == "failed" and (good is None or place < good)), good

    def _untried_stretches(self, line: list[str], bad: int, good: int | None) -> list[list[int]]:
        places = range(bad + 1, len(line) if good is None else good)
        stretches = itertools.groupby(places, key=lambda place: line[place] in self._runs)
        return [list(stretch) for was_tried, stretch in stretches if not was_tried]

    def _without_healthy_revision(self, oldest_failing: str, is_oldest: bool) -> Bisection:
        short = oldest_failing[:10]
        if is_oldest and self._bench.repository.is_shallow:
            note = f"It already fails at {short}, where this shallow clone ends; run `git fetch --unshallow` and retry."
        elif is_oldest:
            note = f"It already fails at the first commit, {short}: the bug is as old as the code."
        else:
            reason = self._runs[self._parents(oldest_failing)[0]].reason
            note = (
                f"It has failed since {short} and never passed. Older revisions cannot be tested ({reason}), "
                "so the bug may be as old as the code that it exercises."
            )
        return Bisection(note=note)

    def _parents(self, commit: str) -> list[str]:
        return self._bench.repository.text("rev-list", "--parents", "-1", commit, "--").split()[1:]

    def _outcome(self, commit: str, remaining: int | None = None) -> str:
        if commit not in self._runs:
            run = self._try(commit, {})
            if run.outcome == "untestable" and (support := self._todays_fixtures(commit)):
                run = _most_telling([run, self._try(commit, support)])
            self._runs[commit] = run
            estimate = round(run.seconds * math.log2(remaining), 1) if remaining else None
            verdict = {"passed": "is healthy", "failed": "has the fault", "untestable": "cannot be tested"}[run.outcome]
            self._bench.report(
                LabProgress(
                    stage="bisect",
                    message=f"{commit[:10]} {verdict}",
                    commit=commit,
                    outcome=run.outcome,
                    remaining=remaining,
                    estimate_seconds=estimate,
                )
            )
        return self._runs[commit].outcome

    def _try(self, commit: str, files: Files) -> TestRun:
        run = self._trial.run(commit, files)
        if run.outcome != "passed":
            return run
        return _most_telling(self._trial.repeat(commit, self._confirmations, files))

    def _todays_fixtures(self, commit: str) -> Files:
        """The test may rely on fixtures and helpers that are younger than this revision."""
        if not self._trial.check.is_test:
            return {}
        trees = self._bench.trees
        changed = [path for _, path in trees.changes(commit, self._deployed) if path and is_test_path(path)]
        support = [path for path in changed if not PurePosixPath(path).name.startswith("test_")]
        return {path: trees.read(self._deployed, path) for path in support}


def _most_telling(runs: list[TestRun]) -> TestRun:
    return min(runs, key=lambda run: ("failed", "passed", "untestable").index(run.outcome))
