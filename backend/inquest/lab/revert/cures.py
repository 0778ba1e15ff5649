"""Tries sets of steps on today's code, and offers those that cure the fault."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from inquest.lab.bench import Bench
from inquest.lab.revert.completion import Completion
from inquest.lab.revert.minimise import grouped, reduce, reduce_in_groups
from inquest.lab.revert.names import defined_names, import_without, is_sound, names_dropped, unused_names
from inquest.lab.revert.relevance import Levels, Relevance
from inquest.lab.revert.siblings import siblings_of
from inquest.lab.revert.steps import Edit, Step, apply_steps
from inquest.lab.trees import Files
from inquest.lab.trial import Trial

_SINGLE_STEPS_TRIED = 4
_FUNCTIONS_TRIED = 12
_MOST_LINE_COMBINATIONS = 60
_MOST_ALTERNATIVES = 4


class Cures:
    def __init__(self, bench: Bench, trial: Trial, today: str) -> None:
        self._bench = bench
        self._trees = bench.trees
        self._trial = trial
        self._today = today
        self._is_acceptable: Callable[[str], bool] = lambda tree: True
        self.restart_clock()

    def insist_on(self, is_acceptable: Callable[[str], bool]) -> None:
        """From now on, steps are a cure only if this holds of their tree too."""
        self._is_acceptable = cache(is_acceptable)

    def restart_clock(self, share: float = 1) -> None:
        self._deadline = time.monotonic() + self._bench.settings.search_seconds * share

    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def tree(self, steps: Sequence[Step]) -> str:
        return self._trees.with_files(self._today, apply_steps(self._trees, self._today, steps))

    def works(self, steps: Sequence[Step]) -> bool:
        return self._outcome(steps) == "passed"

    def smallest(self, steps: Sequence[Step]) -> list[Step] | None:
        """The fewest of these steps that cure the fault, if any do."""
        cure = self.any_among(steps)
        return cure and self.reduced(cure, self.works)

    def any_among(self, steps: Sequence[Step]) -> list[Step] | None:
        """Some of these steps that cure the fault. Small guesses go first, since they leave least to reduce."""
        if len(steps) < 2:
            return list(steps) if self.works(steps) else None
        relevance, completion = self._relevance_of(steps), Completion(self._trees, self._today, steps)
        ranked = relevance.ranked(steps)
        relevant = list(filter(relevance.may_matter, ranked))
        singles, functions = [[step] for step in ranked], grouped(relevant, relevance.function)
        return (
            self._first_that_works(map(completion.of, singles[:_SINGLE_STEPS_TRIED]))
            or self._first_that_works(completion.of(each) for each in functions[:_FUNCTIONS_TRIED] if self.has_time())
            or self._first_that_works(iter([completion.of(relevant), ranked]))
            or self._in_parts(relevant, relevance.levels, completion)
        )

    def reduced(self, steps: Sequence[Step], holds: Callable[[list[Step]], bool]) -> list[Step]:
        relevance = self._relevance_of(steps)
        return reduce_in_groups(relevance.ranked(steps), relevance.levels, holds, self.has_time)

    def by_lines(self, cure: Sequence[Step]) -> Iterator[list[Step]]:
        """Cures made of some of a cure's lines, for a bug that shares its hunk with a wanted feature."""
        lines = [piece for step in cure for piece in (step.line_by_line() if isinstance(step, Edit) else [step])]
        if len(lines) == len(cure) or not self.works(lines):
            return
        yield reduce(lines, self.works, self.has_time)
        yield reduce(lines[::-1], self.works, self.has_time)
        subsets = (list(some) for size in range(1, len(lines)) for some in itertools.combinations(lines, size))
        yield from (
            some for some in itertools.islice(subsets, _MOST_LINE_COMBINATIONS) if self.has_time() and self.works(some)
        )

    def alternatives(self, cure: Sequence[Step], steps: Sequence[Step]) -> Iterator[list[Step]]:
        """Cures that do without one of this cure's steps."""
        for avoided in cure[:_MOST_ALTERNATIVES]:
            if self.has_time() and (other := self.smallest([step for step in steps if step != avoided])):
                yield other

    def with_siblings(self, cure: list[Step], steps: Sequence[Step]) -> list[Step]:
        alike = siblings_of(cure, steps, self._untraced.definition)
        siblings = [step for step in alike if not self._untraced.is_inert(step)]
        return [*cure, *siblings] if siblings and self.works([*cure, *siblings]) else cure

    def sparing_features(self, cure: list[Step]) -> list[Step]:
        """What merely came in the same hunk as the fault is wanted, although no test may cover it."""
        for spare in (Edit.sparing_additions, Edit.sparing_its_check):
            sparing = [spare(step) if isinstance(step, Edit) else step for step in cure]
            cure = sparing if sparing != cure and self.works(sparing) else cure
        return cure

    def tidied(self, cure: list[Step], steps: Sequence[Step]) -> list[Step]:
        """Also take back the imports and helpers that only the reverted lines used."""
        tidy, orphans = cure, self._orphans(cure)
        for step in steps:
            dropped = names_dropped("".join(step.old), "".join(step.new)) if isinstance(step, Edit) else set()
            if any((step.path, name) in orphans for name in dropped) and not _overlaps(step, tidy):
                remaining = self._orphans([*tidy, step])
                if len(remaining) < len(orphans) and self._sound_files([*tidy, step]):
                    tidy, orphans = [*tidy, step], remaining
        tidy = [self._without_repeated_imports(step, tidy) for step in tidy]
        return tidy if tidy != cure and self.works(tidy) else cure

    def _without_repeated_imports(self, step: Step, cure: list[Step]) -> Step:
        if not isinstance(step, Edit) or step.old or not "".join(step.new).startswith("from "):
            return step
        others = apply_steps(self._trees, self._today, [other for other in cure if other != step])
        present = others.get(step.path) or self._trees.read(self._today, step.path) or ""
        shorter = import_without("".join(step.new), defined_names(present))
        return replace(step, new=(shorter,)) if shorter else step

    def _orphans(self, steps: Sequence[Step]) -> set[tuple[str, str]]:
        return {
            (path, name)
            for path, text in apply_steps(self._trees, self._today, steps).items()
            if path.endswith(".py")
            for name in unused_names(text or "") - unused_names(self._trees.read(self._today, path) or "")
        }

    def _sound_files(self, steps: Sequence[Step]) -> Files:
        """What the steps change; nothing if reading it shows that it cannot run."""
        files = apply_steps(self._trees, self._today, steps)
        is_whole = all(is_sound(path, self._trees.read(self._today, path), new) for path, new in files.items())
        return files if is_whole else {}

    def _outcome(self, steps: Sequence[Step]) -> str:
        files = self._sound_files(steps)
        outcome = self._trial.run(self._today, files).outcome if files else "untestable"
        return "untestable" if outcome == "passed" and not self._is_acceptable(self.tree(steps)) else outcome

    def _in_parts(self, steps: list[Step], levels: Levels, completion: Completion) -> list[Step] | None:
        """For when the whole does not run: a part that runs and still fails is done with, and any other is split."""
        for part in grouped(steps, levels[0]) if levels else []:
            if not self.has_time():
                break
            outcome = self._outcome(completed := completion.of(part))
            if outcome == "passed":
                return completed
            if outcome == "untestable" and (cure := self._in_parts(part, levels[1:], completion)):
                return cure
        return None

    def _first_that_works(self, candidates: Iterator[list[Step]]) -> list[Step] | None:
        while batch := list(itertools.islice(candidates, self._bench.settings.parallel)):
            if cured := list(itertools.compress(batch, self._bench.each(self.works, batch))):
                return cured[0]
        return None

    def _relevance_of(self, steps: Sequence[Step]) -> Relevance:
        """A traced run pays only when there are too many steps to try each."""
        return self._traced if len(steps) > _SINGLE_STEPS_TRIED else self._untraced

    @cached_property
    def _traced(self) -> Relevance:
        return Relevance(self._trees, self._today, self._trial.error, self._trial.lines_run(self._today))

    @cached_property
    def _untraced(self) -> Relevance:
        return Relevance(self._trees, self._today, self._trial.error, {})


def _overlaps(step: Step, steps: Sequence[Step]) -> bool:
    edits = [other for other in steps if isinstance(other, Edit) and other.path == step.path]
    return isinstance(step, Edit) and any(
        other.start < step.start + len(step.old) and step.start < other.start + len(other.old) for other in edits
    )
