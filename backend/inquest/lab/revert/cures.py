"""Tries sets of steps on today's code, and offers those that cure the fault."""

import itertools
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from inquest.lab.bench import Bench
from inquest.lab.revert.minimise import reduce, reduce_in_groups
from inquest.lab.revert.names import is_sound, unused_names
from inquest.lab.revert.steps import Edit, Pin, Step, apply_steps
from inquest.lab.trees import split_lines
from inquest.lab.trial import Trial

_SINGLE_STEPS_TRIED_FIRST = 4
_MOST_LINE_COMBINATIONS = 60
_MOST_ALTERNATIVES = 4


class Cures:
    def __init__(self, bench: Bench, trial: Trial, today: str) -> None:
        self._bench = bench
        self._trees = bench.trees
        self._trial = trial
        self._today = today
        self.restart_clock()

    def restart_clock(self, share: float = 1) -> None:
        self._deadline = time.monotonic() + self._bench.settings.search_seconds * share

    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def tree(self, steps: Sequence[Step]) -> str:
        return self._trees.with_files(self._today, apply_steps(self._trees, self._today, steps))

    def works(self, steps: Sequence[Step]) -> bool:
        files = apply_steps(self._trees, self._today, steps)
        if not files or not all(
            is_sound(path, self._trees.read(self._today, path), new) for path, new in files.items()
        ):
            return False
        return self._trial.run(self._today, files).outcome == "passed"

    def smallest(self, steps: Sequence[Step]) -> list[Step] | None:
        """The fewest of these steps that cure the fault, if any do."""
        ranked = sorted(steps, key=self._unlikelihood)
        likeliest, width = ranked[:_SINGLE_STEPS_TRIED_FIRST], self._bench.settings.parallel
        for batch in (likeliest[start : start + width] for start in range(0, len(likeliest), width)):
            cured = list(itertools.compress(batch, self._bench.each(lambda step: self.works([step]), batch)))
            if cured:
                return cured[:1]
        return self.reduced(ranked, self.works) if self.works(ranked) else None

    def reduced(self, steps: Sequence[Step], holds: Callable[[list[Step]], bool]) -> list[Step]:
        return reduce_in_groups(sorted(steps, key=self._unlikelihood), lambda step: step.path, holds, self.has_time)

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
        """The reproduction takes one path, but the culprit may have made the same mistake on others."""
        mistakes = {_words_changed(step) for step in cure} - {None}
        siblings = [step for step in steps if step not in cure and _words_changed(step) in mistakes]
        return [*cure, *siblings] if siblings and self.works([*cure, *siblings]) else cure

    def tidied(self, cure: list[Step], steps: Sequence[Step]) -> list[Step]:
        """Also take back the imports and helpers that only the reverted lines used."""
        tidy, orphans = cure, self._orphans(cure)
        touched = {step.path for step in cure}
        for step in steps:
            is_candidate = isinstance(step, Edit) and step.path in touched and not _overlaps(step, tidy)
            if is_candidate and isinstance(step, Edit) and _only_removes(step, {name for _, name in orphans}):
                remaining = self._orphans([*tidy, step])
                if len(remaining) < len(orphans):
                    tidy, orphans = [*tidy, step], remaining
        return tidy if tidy != cure and self.works(tidy) else cure

    def _orphans(self, steps: Sequence[Step]) -> set[tuple[str, str]]:
        return {
            (path, name)
            for path, text in apply_steps(self._trees, self._today, steps).items()
            if path.endswith(".py")
            for name in unused_names(text or "") - unused_names(self._trees.read(self._today, path) or "")
        }

    def _unlikelihood(self, step: Step) -> tuple[bool, int, bool]:
        """Code before comments; then by nearness to the failure's traceback, innermost frame first."""
        frames = list(reversed(self._trial.error.frames if self._trial.error else ()))
        in_file = [frame for frame in frames if frame.path == step.path]
        if isinstance(step, Pin):
            in_file = [frame for frame in frames if f"-packages/{step.package.replace('-', '_')}" in frame.path.lower()]
        if not isinstance(step, Edit):
            return False, len(frames), not in_file
        is_inert = all(re.match(r"\s*(?:#|//|$|import |from \S+ import )", line) for line in (*step.old, *step.new))
        above = "".join(split_lines(self._trees.read(self._today, step.path) or "")[: step.start + len(step.old)])
        function = ["", *re.findall(r"\bdef (\w+)", above)][-1]
        depth = next((frames.index(frame) for frame in in_file if frame.function == function), len(frames))
        return is_inert, depth, not in_file


def _words_changed(step: Step) -> tuple[frozenset[str], frozenset[str]] | None:
    """What a small replacement takes out and puts in."""
    if not isinstance(step, Edit) or not (step.old and step.new):
        return None
    old, new = (Counter(re.findall(r"\w+|\S", "".join(lines))) for lines in (step.old, step.new))
    removed, added = frozenset(old - new), frozenset(new - old)
    return (removed, added) if any(word.isidentifier() for word in removed | added) else None


def _overlaps(edit: Edit, steps: Sequence[Step]) -> bool:
    stop = edit.start + len(edit.old)
    return any(isinstance(step, Edit) and step.path == edit.path and edit.start <= step.start <= stop for step in steps)


def _only_removes(edit: Edit, names: set[str]) -> bool:
    """Whether the edit does nothing but drop the import or definition of some of these names."""
    tops = [line for line in edit.old if line[:1].strip()]
    is_import = all(re.match(r"import |from |\s*$", line) for line in (*edit.old, *edit.new))
    starts_on_top = "".join(edit.old).lstrip("\n")[:1].strip() != ""
    mentions = [not names.isdisjoint(re.findall(r"\w+", line)) for line in tops if line[0] not in "#)]}"]
    return any(mentions) if is_import else not edit.new and starts_on_top and bool(mentions) and all(mentions)
