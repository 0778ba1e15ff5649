"""Among the reverts that cure the fault, looks for one that keeps the suite green."""

import math
from collections.abc import Callable, Collection, Iterator

from inquest.domain.events import LabProgress
from inquest.domain.lab import Patch, PatchAttempt
from inquest.lab.bench import Bench
from inquest.lab.prove import Prover
from inquest.lab.revert.carry import Reversal
from inquest.lab.revert.cures import Cures
from inquest.lab.revert.damage import older_than_the_fault
from inquest.lab.revert.migrations import forward_migration, is_migration
from inquest.lab.revert.steps import Edit, Pin, Step, WholeFile
from inquest.lab.suite import MOST_TESTS_RERUN, Suite

_MOST_STEPS_ADDED = 40
_MOST_GUARDS = 20


class RevertSearch:
    def __init__(self, bench: Bench, reversal: Reversal, cures: Cures, prover: Prover, suite: Suite | None) -> None:
        self._bench = bench
        self._reversal = reversal
        self._cures = cures
        self._prover = prover
        self._suite = suite

    def best(self) -> PatchAttempt:
        found = self._first_cure()
        if found is None:
            return PatchAttempt(refusal="No reversal of the culprit's changes cures the fault in the deployed code.")
        steps, cure = found
        widened = self._widened(cure, steps)
        best = self._prove(widened, steps)
        if best.patch is None or not best.patch.breaks or self._suite is None:
            return best
        self._report(f"That breaks {len(best.patch.breaks)} of the tests; looking for a gentler revert")
        patch = self._narrower(best.patch, widened, cure, steps, self._suite)
        patch = self._wider(patch, widened, steps, self._suite) if patch is best.patch else patch
        return PatchAttempt(patch=self._without_damage(patch, self._suite))

    def _widened(self, cure: list[Step], steps: list[Step]) -> list[Step]:
        return self._cures.sparing_features(self._cures.with_siblings(cure, steps))

    def _narrower(self, patch: Patch, proven: list[Step], cure: list[Step], steps: list[Step], suite: Suite) -> Patch:
        """The tests may break because too much was taken back: a wanted feature, along with the bug."""
        self._cures.restart_clock(share=0.5)
        tried = {self._cures.tree(proven)}
        for other in self._other_cures(cure, steps):
            tree, sample = self._cures.tree(other), _sample(patch.breaks)
            if tree not in tried and _is_gentler(suite.still_broken(tree, sample), sample):
                rival = self._prove(other, steps).patch
                patch = rival if rival and _is_gentler(rival.breaks, patch.breaks) else patch
            tried.add(tree)
            if not patch.breaks or not self._cures.has_time():
                break
        return patch

    def _wider(self, patch: Patch, cure: list[Step], steps: list[Step], suite: Suite) -> Patch:
        """Or too little was: a test that passes once all is taken back shows code left at odds with itself."""
        cures, sample = self._cures, _sample(patch.breaks)
        rest = [step for step in steps if step not in cure]
        if not rest or not cures.works(steps):
            return patch
        avoidable = set(sample) - suite.still_broken(cures.tree(steps), sample)
        # With hundreds broken either way, it is not worth another run of the whole suite.
        if not avoidable or (sample != patch.breaks and len(avoidable) < len(sample)):
            return patch

        def mends(more: list[Step]) -> bool:
            return cures.works([*cure, *more]) and not suite.still_broken(cures.tree([*cure, *more]), avoidable)

        cures.restart_clock()
        more = cures.reduced(rest, mends)
        rival = self._prove([*cure, *more], steps).patch if len(more) <= _MOST_STEPS_ADDED else None
        return rival if rival and len(rival.breaks) < len(patch.breaks) else patch

    def _without_damage(self, patch: Patch, suite: Suite) -> Patch:
        """Or it is no cure at all: a check that some input is refused also passes once every input is."""
        damage = self._damage(patch, suite)
        if not damage:
            return patch
        self._report("That breaks tests which are older than the fault; looking for a revert that keeps them")
        guards = _sample(damage, _MOST_GUARDS)
        self._cures.insist_on(lambda tree: not suite.still_broken(tree, guards))
        if found := self._first_cure():
            steps, cure = found
            rival = self._prove(self._widened(cure, steps), steps).patch
            if rival and len(rival.breaks) < len(patch.breaks):
                patch, damage = rival, self._damage(rival, suite)
        if damage:
            patch.warnings.append(
                f"It breaks tests that passed before {self._reversal.culprit[:8]} too, such as {damage[0]}, so it does "
                "harm of its own. Roll the release back instead of merging this."
            )
        return patch

    def _damage(self, patch: Patch, suite: Suite) -> list[str]:
        return older_than_the_fault(_sample(patch.breaks), self._bench, self._reversal, suite)

    def _first_cure(self) -> tuple[list[Step], list[Step]] | None:
        """All the steps of the least drastic way back that works, and the fewest of them that suffice."""
        tried = []
        self._cures.restart_clock()
        for way in self._ways_back():
            if (steps := way()) and steps not in tried:
                tried.append(steps)
                self._report(f"Looking for the fewest of {len(steps)} changes whose reversal cures the fault")
                if cure := self._cures.any_among(steps):
                    self._cures.restart_clock()
                    return steps, self._cures.reduced(cure, self._cures.works)
        return None

    def _ways_back(self) -> Iterator[Callable[[], list[Step]]]:
        reversal = self._reversal
        pins = reversal.pins if self._bench.sandbox.host_python is None else []
        # Each set of pins costs an environment, so pins and code are mixed only when neither does it alone.
        if pins and self._cures.works(pins):
            yield lambda: pins
        yield from (reversal.carried, reversal.finished_renames, reversal.restored)
        yield lambda: reversal.carried(by_definition=False)
        yield lambda: [*pins, *reversal.restored(everything=True)]

    def _other_cures(self, cure: list[Step], steps: list[Step]) -> Iterator[list[Step]]:
        cures = self._cures
        yield cure
        if finished := cures.smallest(self._reversal.finished_renames()):
            yield finished
        yield from cures.by_lines(cure)
        for other in cures.alternatives(cure, steps):
            yield other
            yield from cures.by_lines(other)

    def _prove(self, cure: list[Step], steps: list[Step]) -> PatchAttempt:
        cure = self._with_forward_migrations(self._cures.tidied(cure, steps))
        attempt = self._prover.prove(self._cures.tree(cure), "revert")
        if attempt.patch:
            attempt.patch.warnings += [*self._migration_warnings(attempt.patch), *_pin_warnings(cure)]
            if attempt.patch.kind == "fix" and sum(each.words_lost for each in cure if isinstance(each, Edit)) > 0:
                attempt.patch.warnings.append(
                    f"The patch takes out code that {self._reversal.culprit[:8]} added. If that was a wanted change "
                    "which no test covers, it has to be made again."
                )
        return attempt

    def _with_forward_migrations(self, cure: list[Step]) -> list[Step]:
        reversal = self._reversal
        for path in dict.fromkeys(step.path for step in cure if is_migration(step.path)):
            if forward := forward_migration(self._bench.trees, reversal.parent, reversal.today, path):
                replaced = [*(step for step in cure if step.path != path), WholeFile(*forward)]
                cure = replaced if self._cures.works(replaced) else cure
        return cure

    def _migration_warnings(self, patch: Patch) -> Iterator[str]:
        trees, reversal = self._bench.trees, self._reversal
        in_patch = list(filter(is_migration, patch.files))
        for path in in_patch:
            if path in trees.entries(reversal.today):
                yield f"The patch changes {path}, which has probably run; existing databases need a new one."
            else:
                yield f"The patch adds the migration {path}; it takes effect only once it has run."
        crossed = [new for _, new in trees.changes(reversal.parent, reversal.culprit) if new and is_migration(new)]
        if crossed and not in_patch:
            yield f"The culprit's migration {', '.join(crossed)} stays applied; check that the old code suits it."

    def _report(self, message: str) -> None:
        self._bench.report(LabProgress(stage="minimise", message=message))


def _sample(tests: list[str], most: int = MOST_TESTS_RERUN) -> list[str]:
    return tests[:: math.ceil(len(tests) / most) or 1]


def _is_gentler(breaks: Collection[str], than: Collection[str]) -> bool:
    """A narrower revert may leave part of the fault in place, which a test or two more do not make up for."""
    return 2 * len(breaks) < len(than)


def _pin_warnings(cure: list[Step]) -> Iterator[str]:
    pins = [step for step in cure if isinstance(step, Pin)]
    if any(path.endswith("poetry.lock") for pin in pins for path, _ in pin.earlier):
        yield "The patch edits poetry.lock by hand; run `poetry lock` to refresh its content hash."
