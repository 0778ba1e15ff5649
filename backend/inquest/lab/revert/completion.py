"""Makes a few steps of a large revert stand by themselves, with the imports and definitions that they need."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from inquest.lab.revert.names import defined_names, lost_names
from inquest.lab.revert.steps import Edit, Step, WholeFile, apply_steps
from inquest.lab.trees import Trees

_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


class Completion:
    def __init__(self, trees: Trees, today: str, steps: Sequence[Step]) -> None:
        self._trees, self._today = trees, today
        self._providers = [(step, names) for step in steps if (names := self._brought_back(step))]

    def of(self, chosen: Sequence[Step]) -> list[Step]:
        """Add the steps that define what is missing. Where none does, give up the steps that made it go missing."""
        kept, considered = list(chosen), set(chosen)
        while True:
            missing = {
                (path, name)
                for path, text in apply_steps(self._trees, self._today, kept).items()
                for name in lost_names(path, self._trees.read(self._today, path), text) or ()
            }
            imported = {pair for step in kept for pair in _imports(step)}
            needed = [
                step
                for step, names in self._providers
                if step not in considered
                and any((step.path, name) in missing or (_module(step.path), name) in imported for name in names)
            ]
            if needed:
                kept += needed
                considered.update(needed)
            elif harmful := _to_blame(kept, missing):
                kept = [step for step in kept if step not in harmful]
            else:
                return kept

    def _brought_back(self, step: Step) -> set[str]:
        """The names that a step adds to its module. The empty name stands for the module itself."""
        if not step.path.endswith(".py"):
            return set()
        if isinstance(step, WholeFile):
            return set() if step.text is None else {""}
        return (
            set(defined_names("".join(step.new)) - defined_names("".join(step.old)))
            if isinstance(step, Edit)
            else set()
        )


def _imports(step: Step) -> Iterator[tuple[str, str]]:
    """The last part of each module's name, with each name that is taken from it."""
    text = "".join(step.new) if isinstance(step, Edit) else step.text if isinstance(step, WholeFile) else None
    for module, names in _IMPORT.findall(text or ""):
        for name in ["", *re.findall(r"\w+", names)]:
            yield from ((module.rpartition(".")[2], name), (name, ""))


def _module(path: str) -> str:
    return PurePosixPath(path.removesuffix("/__init__.py")).stem


def _to_blame(steps: list[Step], missing: set[tuple[str, str]]) -> set[Edit]:
    """The edits that took a missing name away, or else those that use one."""
    edits = [step for step in steps if isinstance(step, Edit)]

    def holding(edit: Edit, names: Iterable[str]) -> bool:
        return any((edit.path, name) in missing for name in names)

    removers = {edit for edit in edits if holding(edit, defined_names("".join(edit.old)))}
    return removers or {edit for edit in edits if holding(edit, re.findall(r"\w+", "".join(edit.new)))}
