"""A reproduction takes one path, but the culprit may have made the same mistake on others."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from inquest.lab.revert.minimise import grouped
from inquest.lab.revert.steps import Edit, Step

_ALIKE = 0.6
_TELLING_WORDS = 8


def siblings_of(cure: Sequence[Step], steps: Sequence[Step], definition_of: Callable[[Step], Hashable]) -> list[Step]:
    """The other steps that undo the same mistake as one of the cure's, or that repeat the cure in a twin definition."""
    own = [step for step in cure if isinstance(step, Edit)]
    others = [step for step in steps if isinstance(step, Edit) and step not in own]
    found = [other for other in others if any(_are_one_mistake(edit, other) for edit in own)]
    elsewhere = grouped(others, definition_of)
    for edits in (edits for edits in grouped(own, definition_of) if len(edits) > 1):
        for candidates in (each for each in elsewhere if definition_of(each[0]) != definition_of(edits[0])):
            twins = {twin for edit in edits if (twin := _counterpart(edit, candidates))}
            if len(twins) > 1 and len(twins) >= _ALIKE * len(edits):
                found += [step for step in candidates if step in twins]
    return list(dict.fromkeys(found))


def _are_one_mistake(one: Edit, other: Edit) -> bool:
    """Both take out the same code, or swap much the same words."""
    if _words(one.old) == _words(other.old) and len(_words(one.old)) >= _TELLING_WORDS:
        return True
    if not (one.old and one.new and other.old and other.new):
        return False
    ours, theirs = _swapped(one), _swapped(other)
    shared = ours & theirs
    return any(word.isidentifier() for _, word in shared) and len(shared) >= _ALIKE * len(ours | theirs)


def _swapped(edit: Edit) -> set[tuple[str, str]]:
    old, new = Counter(_words(edit.old)), Counter(_words(edit.new))
    return {("-", word) for word in old - new} | {("+", word) for word in new - old}


def _counterpart(edit: Edit, candidates: list[Edit]) -> Edit | None:
    def likeness(other: Edit) -> float:
        sides = ((edit.old, other.old), (edit.new, other.new))
        return min(SequenceMatcher(None, _words(ours), _words(theirs), False).quick_ratio() for ours, theirs in sides)

    best = max(candidates, key=likeness)
    return best if likeness(best) >= _ALIKE else None


def _words(lines: Sequence[str]) -> list[str]:
    return re.findall(r"\w+|\S", "".join(lines))
