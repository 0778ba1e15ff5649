"""Delta debugging: the fewest steps that still have a property."""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")


def reduce(items: Sequence[Item], holds: Callable[[list[Item]], bool], has_time: Callable[[], bool]) -> list[Item]:
    """Drop ever smaller runs of items from the end, where the least likely stand, until no single one can go.

    The property must hold for all the items together. It holds for the answer, even when time runs out.
    """
    kept, size = list(items), (len(items) + 1) // 2
    while size and len(kept) > 1:
        count = len(kept)
        for start in reversed(range(0, count, size)):
            fewer = kept[:start] + kept[start + size :]
            if fewer and has_time() and holds(fewer):
                kept = fewer
        # An item may have been needed only by one that has since gone.
        size = (min(size, len(kept)) + 1) // 2 if size > 1 else int(len(kept) < count)
    return kept


def reduce_in_groups(
    items: Sequence[Item],
    levels: Sequence[Callable[[Item], Hashable]],
    holds: Callable[[list[Item]], bool],
    has_time: Callable[[], bool],
) -> list[Item]:
    """Drop whole groups first, the coarsest level before the next, since the items of a group need each other."""
    for group_of in levels:
        groups = reduce(grouped(items, group_of), lambda some: holds([*chain.from_iterable(some)]), has_time)
        kept = set(chain.from_iterable(groups))
        items = [item for item in items if item in kept]
    return reduce(items, holds, has_time)


def grouped(items: Sequence[Item], group_of: Callable[[Item], Hashable]) -> list[list[Item]]:
    """In the order of each group's first item."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(group_of(item), []).append(item)
    return list(groups.values())
