"""Picks, of many logged inputs, a few that differ in kind."""

import re
from collections import defaultdict

from inquest.lab.replay.probe.clues import Occurrence, is_id_key, is_number

MAX_EXTREMES = 10


def diverse(occurrences: list[Occurrence], limit: int) -> list[Occurrence]:
    """Those that add a new shape of some value come first, since a fault often needs one kind of input."""
    seen: set[str] = set()
    novel: list[Occurrence] = []
    others: list[Occurrence] = []
    for occurrence in occurrences:
        request = occurrence.request
        parts = [
            *occurrence.values.items(),
            *occurrence.payloads,
            *occurrence.arguments,
            request and (request.path, request.body),
        ]
        shapes = {_shape(str(part)) for part in parts} | {f"after {len(occurrence.lead_up) > 0}"}
        if occurrence not in novel and occurrence not in others:
            (others if shapes <= seen else novel).append(occurrence)
        seen |= shapes
    return [*novel, *others][:limit]


def with_extremes(chosen: list[Occurrence], occurrences: list[Occurrence]) -> list[Occurrence]:
    """Adds those with the least and the greatest of each number: the wrong result may be the logged outlier."""
    numbers: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for index, occurrence in enumerate(occurrences):
        for key, value in occurrence.values.items():
            if not is_id_key(key) and is_number(value):
                numbers[key].append((float(value), index))
    indexes = dict.fromkeys(pick(each)[1] for each in numbers.values() for pick in (max, min))
    return [*chosen, *[occurrences[index] for index in indexes if occurrences[index] not in chosen][:MAX_EXTREMES]]


def _shape(text: str) -> str:
    """Words stay. A run that holds a digit becomes its letter case."""
    return re.sub(r"[\w-]*\d[\w-]*", lambda run: "A0" if run[0] != run[0].lower() else "0", text)
