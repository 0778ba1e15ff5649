"""Finds the templates behind messages, by which words vary among messages that are otherwise alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from inquest.analysis.logs.shapes import VARIABLE, generalised
from inquest.domain.logs import Level

Words = tuple[bytes, ...]

_ALARMS = (
    "error errors failed failure failing fatal panic exception refused denied timeout timed unreachable unavailable "
    "exhausted killed oom crashed deadlock corrupt corrupted rejected unhealthy aborted cannot unable expired exceeded"
)
ALARM_WORDS = frozenset(
    (spell(word) + end).encode()
    for word in _ALARMS.split()
    for spell in (str, str.title, str.upper)
    for end in ("", *":,.;")
)
_ANY = b"\xfd"
_VARIABLES = re.compile(r"<\*>(?:,? ?<\*>)+")
_ENOUGH_VALUES = 4
_SURELY_VARIABLE = 40
_GENERALISE_AT = 100
_MAX_WORDS = 60
_MAX_SHAPES = 150_000


class Family(NamedTuple):
    """Only messages of one family can share a template, so that a failure never hides in a harmless pattern."""

    level: Level | None
    label: str
    """What the parser knows beyond the words: an error's type and place, or a request's route and status."""
    is_stack: bool
    length: int
    alarms: frozenset[bytes]


@dataclass
class _Members:
    exact: dict[Words, int] = field(default_factory=dict)
    general: dict[Words, int] = field(default_factory=dict)
    matchers: list[tuple[Callable[[Words], object], dict[object, int]]] = field(default_factory=list)
    """For each set of fixed positions: what picks the words there, and the template that has those words."""
    generalise_at: int = _GENERALISE_AT


class Miner:
    """Gives each distinct shape a number; `finish` then says which numbers share which template."""

    def __init__(self) -> None:
        self._families: defaultdict[tuple[object, ...], _Members] = defaultdict(_Members)
        self._merged_into: list[int] = []

    def add(self, shape: bytes, level: Level | None, label: str, is_stack: bool) -> int:
        # Generalising is slow, and most new shapes fit a known template as they are.
        for prepare in (bytes, generalised):
            words = tuple(prepare(shape).split()[:_MAX_WORDS])
            family = (level, label, is_stack, len(words), ALARM_WORDS.intersection(words))
            for pick, templates in self._families[family].matchers if family in self._families else ():
                if (number := templates.get(pick(words))) is not None:
                    return number
        if len(self._merged_into) >= _MAX_SHAPES:
            # Memory stays bounded on text that has no templates at all.
            words, family = (_ANY,), (level, "", False, 1, frozenset())
        members = self._families[family]
        number = members.exact.setdefault(words, len(self._merged_into))
        if number == len(self._merged_into):
            self._merged_into.append(number)
            if len(members.exact) >= members.generalise_at:
                self._generalise(members, is_stack)
        return number

    def finish(self) -> tuple[list[int], list[tuple[Family, tuple[str, ...]]]]:
        """The position of each number's template, and the templates' words, with `<*>` for what varies."""
        templates: dict[tuple[Family, tuple[str, ...]], int] = {}
        position = {}
        for key, members in self._families.items():
            family = Family._make(key)
            self._generalise(members, family.is_stack)
            for words, number in (members.exact | members.general).items():
                template = (family._replace(length=0), _shown(words))
                position[number] = templates.setdefault(template, len(templates))
        return [position[self._root(number)] for number in range(len(self._merged_into))], list(templates)

    def _root(self, number: int) -> int:
        while self._merged_into[number] != number:
            number = self._merged_into[number]
        return number

    def _generalise(self, members: _Members, is_stack: bool) -> None:
        known = members.general | members.exact
        for words in members.general.keys() & members.exact.keys():
            self._merged_into[members.general[words]] = known[words]
        while groups := list(_alike(list(known), 2 if is_stack else _ENOUGH_VALUES)):
            for group in groups:
                numbers = [known.pop(words) for words in group if words in known]
                target = known.setdefault(tuple(map(_common, zip(*group, strict=True))), numbers[0])
                for number in numbers:
                    self._merged_into[number] = target
        members.general = {words: number for words, number in known.items() if _ANY in b"".join(words)}
        members.matchers = _matchers(members.general)
        members.exact = {}
        for words, number in known.items():
            if words not in members.general:
                matches = (templates.get(pick(words)) for pick, templates in members.matchers)
                self._merged_into[number] = next((match for match in matches if match is not None), number)
                if self._merged_into[number] == number:
                    members.exact[words] = number
        members.generalise_at = max(_GENERALISE_AT, 2 * len(known))


def _shown(words: Words) -> tuple[str, ...]:
    """A run of variables is one variable, so that lists of any length share a template."""
    text = b" ".join(words).replace(_ANY, b"<*>").replace(VARIABLE, b"<*>").decode(errors="replace")
    return tuple(_VARIABLES.sub("<*>", text).split())


def _alike(shapes: list[Words], enough: int) -> Iterator[list[Words]]:
    """Groups that one template should cover: split by the most shared word until only variables differ."""
    pending = [shapes]
    while pending:
        group = pending.pop()
        if len(group) < 2:
            continue
        columns = [Counter(column) for column in zip(*group, strict=True)]
        varying = [position for position, column in enumerate(columns) if len(column) > 1]
        shared = max(varying, key=lambda position: max(columns[position].values()))
        if _is_one_template(columns, varying, len(group), enough):
            yield group
        elif max(columns[shared].values()) > 1:
            parts = defaultdict(list)
            for words in group:
                parts[words[shared] if columns[shared][words[shared]] > 1 else None].append(words)
            pending += parts.values()


def _is_one_template(columns: list[Counter[bytes]], varying: list[int], size: int, enough: int) -> bool:
    fixed = sum(len(column) == 1 and any(map(_is_literal, column)) for column in columns)
    if all(max(columns[position].values()) <= max(1, size // 20) for position in varying):
        if size >= _SURELY_VARIABLE:
            return fixed > 0 or size >= _GENERALISE_AT
        if size >= enough and fixed >= len(varying) + (varying[0] == 0):
            return True
    # A number in one message and a name in another, at the same place, is one variable.
    return fixed >= 2 * len(varying) and all(_holds_variable(columns[position]) for position in varying)


def _is_literal(word: bytes) -> bool:
    return any(map(bytes.isalpha, word.replace(b"=", b" ").strip(b"[]():,.'\"").split(None, 1)[:1])) or len(word) > 3


def _holds_variable(column: Counter[bytes]) -> bool:
    names = {word.rpartition(b"=")[0] for word in column}
    return len(names) == 1 and any(word.rpartition(b"=")[2] in (VARIABLE, _ANY) for word in column)


def _common(column: Words) -> bytes:
    if len(set(column)) == 1:
        return column[0]
    names = {word[: word.find(b"=") + 1] for word in column}
    return (names.pop() if len(names) == 1 else b"") + _ANY


def _matchers(general: dict[Words, int]) -> list[tuple[Callable[[Words], object], dict[object, int]]]:
    by_positions: defaultdict[tuple[int, ...], list[Words]] = defaultdict(list)
    for words in general:
        by_positions[tuple(position for position, word in enumerate(words) if _ANY not in word)].append(words)
    matchers: list[tuple[Callable[[Words], object], dict[object, int]]] = []
    for positions in sorted(by_positions, key=len, reverse=True):
        pick: Callable[[Words], object] = itemgetter(*positions) if positions else len
        matchers.append((pick, {pick(words): general[words] for words in by_positions[positions]}))
    return matchers
