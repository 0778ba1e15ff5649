"""Reads most records without parsing them.

A record's form is its text less the words that hold a digit. Records of one form were written by one statement, so
the first is parsed in full, and the others only have their time, client and duration cut out from the same places.
"""

import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, repeat
from operator import itemgetter

import numpy as np

from inquest.analysis.logs.columns import Parsed, Reading, Rows
from inquest.analysis.logs.miner import ALARM_WORDS
from inquest.analysis.logs.shapes import VARIABLE, Blanked
from inquest.analysis.logs.slots import MAX_KEYS, NOWHERE, UNITS, Slots, find_slots, read_slots
from inquest.sources.logs.entry import Entry
from inquest.sources.logs.exports import Parser
from inquest.sources.logs.requests import milliseconds

_UNKNOWN, _IRREGULAR = -1, -2
_ATTEMPTS = 5
_MAX_REMEMBERED_BYTES = 32 << 20
_MAX_PLANS = 100_000
_SIBLINGS, _FREE_FROM_VALUES = 24, 12
_PUNCTUATION = string.punctuation.encode().translate(None, b"_-.")
_SPACED = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_NAME_BYTES = f"{string.ascii_letters}_-.".encode() + bytes(range(0x80, VARIABLE[0]))

# A plan is a row of numbers, so that all the rows of a batch are read at once.
_READING, _STAMP, _CLIENT, _DURATION, _UNIT, _KEYS = slice(0, 3), slice(3, 7), slice(7, 11), slice(11, 15), 15, 16
_PLAN_WIDTH = _KEYS + 4 * MAX_KEYS

_Matcher = tuple[Callable[[list[bytes]], object], Callable[[list[bytes]], tuple[bytes, ...]], dict[object, int]]
"""What picks the fixed words, what picks the free ones, and the plan for each set of fixed words."""

_milliseconds = lru_cache(maxsize=20_000)(milliseconds)


class FormReader:
    def __init__(self, parse: Parser, classify: Callable[[list[Entry]], list[Reading]]) -> None:
        self._parse, self._classify = parse, classify
        self._forget()

    def read(self, raws: list[str]) -> Parsed:
        if self._remembered_bytes > _MAX_REMEMBERED_BYTES or len(self._numbers) + len(self._keyed) > _MAX_PLANS:
            self._forget()
        blanked, parsed = Blanked(raws, joiners="_-."), Parsed(len(raws))
        numbers = self._plan_numbers(blanked.forms)
        firsts = list({blanked.forms[row]: row for row in np.flatnonzero(numbers == _UNKNOWN)[::-1].tolist()}.values())
        firsts.sort()
        for row, entry, reading in zip(firsts, *self._parse_fully(raws, firsts, parsed), strict=True):
            self._learn(blanked.forms[row], find_slots(blanked, row, entry), reading)
        for row in np.flatnonzero(numbers == _UNKNOWN).tolist():
            numbers[row] = self._plan_of.get(blanked.forms[row], _IRREGULAR)
        numbers[firsts] = _UNKNOWN
        self._parse_fully(raws, np.flatnonzero(numbers == _IRREGULAR).tolist(), parsed)
        rows = np.flatnonzero(numbers >= 0)
        self._cut_out(blanked, rows, numbers[rows], parsed)
        keyed = rows[self._plans[numbers[rows], _KEYS] >= 0]
        self._read_by_keys(raws, blanked, keyed, numbers[keyed], parsed)
        return parsed

    def _forget(self) -> None:
        self._plan_of: dict[bytes, int] = {}
        self._numbers: dict[tuple[Reading, Slots], int] = {}
        self._plans = np.zeros((64, _PLAN_WIDTH), np.intp)
        self._keyed: dict[tuple[object, ...], Reading] = {}
        self._failures: Counter[bytes] = Counter()
        self._loose = _LooseForms()
        self._remembered_bytes = 0

    def _plan_numbers(self, forms: list[bytes]) -> Rows:
        numbers = np.fromiter(map(self._plan_of.get, forms, repeat(_UNKNOWN)), np.intp, len(forms))
        unknown = np.flatnonzero(numbers == _UNKNOWN).tolist()
        numbers[unknown] = self._loose.plans_of([forms[row] for row in unknown])
        return numbers

    def _parse_fully(self, raws: list[str], rows: list[int], parsed: Parsed) -> tuple[list[Entry], list[Reading]]:
        entries = [self._parse(raws[row]) for row in rows]
        readings = self._classify(entries)
        parsed.fill(rows, entries, readings)
        return entries, readings

    def _learn(self, form: bytes, slots: Slots | None, reading: Reading) -> None:
        self._remembered_bytes += len(form) + 200
        if slots is None:
            self._failures[form] += 1
            if self._failures[form] >= _ATTEMPTS:
                self._plan_of[form] = _IRREGULAR
            return
        number = self._plan_of[form] = self._numbers.setdefault((reading, slots), len(self._numbers))
        if number == len(self._plans):
            self._plans = np.concatenate((self._plans, self._plans))
        keys = [place for slot in (*slots.keys, *[NOWHERE] * MAX_KEYS)[:MAX_KEYS] for place in slot]
        self._plans[number] = (*reading, *slots.stamp, *slots.client, *slots.duration, slots.duration_unit, *keys)
        self._loose.learn(form, number)

    def _cut_out(self, blanked: Blanked, rows: Rows, numbers: Rows, parsed: Parsed) -> None:
        plans = self._plans[numbers, :_KEYS]
        parsed.readings[rows] = plans[:, _READING]
        for column, slot in ((parsed.stamps, _STAMP), (parsed.clients, _CLIENT)):
            has = plans[:, slot.start] >= 0
            column[rows[has]] = np.array(read_slots(blanked, rows[has], plans[has, slot]), object)
        has = plans[:, _DURATION.start] >= 0
        words = read_slots(blanked, rows[has], plans[has, _DURATION])
        units = map(UNITS.__getitem__, plans[has, _UNIT].tolist())
        parsed.durations[rows[has]] = np.array(list(map(_milliseconds, words, units)), float)

    def _read_by_keys(self, raws: list[str], blanked: Blanked, rows: Rows, numbers: Rows, parsed: Parsed) -> None:
        """Where digits matter, as a status's do, one record is parsed for each of their values."""
        if not len(rows):
            return
        slots = self._plans[numbers, _KEYS:].reshape(len(rows), MAX_KEYS, 4).swapaxes(0, 1)
        texts = [read_slots(blanked, rows, slot) for slot in slots if slot[:, 0].max() >= 0]
        keys = list(zip(numbers.tolist(), *texts, strict=True))
        unknown = {key: row for key, row in zip(keys, rows.tolist(), strict=True) if key not in self._keyed}
        self._keyed.update(zip(unknown, self._parse_fully(raws, list(unknown.values()), parsed)[1], strict=True))
        readings = chain.from_iterable(map(self._keyed.__getitem__, keys))
        parsed.readings[rows] = np.fromiter(readings, np.intp).reshape(len(rows), -1)


class _LooseForms:
    """Knows forms that differ only in words that have proved not to matter, such as the names of users."""

    def __init__(self) -> None:
        self._siblings: defaultdict[tuple[object, ...], list[list[bytes]]] = defaultdict(list)
        self._matchers: dict[tuple[bytes, int], dict[tuple[int, ...], _Matcher]] = {}

    def plans_of(self, forms: list[bytes]) -> list[int]:
        numbers = [_UNKNOWN] * len(forms)
        for row, (words, outline) in enumerate(_outlines(forms) if forms else ()):
            for pick_fixed, pick_free, plans in self._matchers.get((outline, len(words)), {}).values():
                if (number := plans.get(pick_fixed(words))) is not None and ALARM_WORDS.isdisjoint(pick_free(words)):
                    numbers[row] = number
                    break
        return numbers

    def learn(self, form: bytes, number: int) -> None:
        [(words, outline)] = _outlines([form])
        siblings = self._siblings[number, outline, len(words)]
        siblings.append(words)
        if len(siblings) < _SIBLINGS:
            return
        columns = list(map(set, zip(*siblings, strict=True)))
        free = [at for at, column in enumerate(columns) if len(column) >= _FREE_FROM_VALUES]
        fixed = tuple(at for at in range(len(columns)) if at not in free)
        if fixed and free:
            # With one position given twice, the getter returns a tuple even for a single word.
            new: _Matcher = (itemgetter(*fixed), itemgetter(*free, free[0]), {})
            pick_fixed, _, plans = self._matchers.setdefault((outline, len(words)), {}).setdefault(fixed, new)
            plans.update(dict.fromkeys(map(pick_fixed, siblings), number))
        siblings.clear()


def _outlines(forms: list[bytes]) -> Iterator[tuple[list[bytes], bytes]]:
    """Each form's words, and what stands between them: where that is equal, so are the places of the variables."""
    joined = b"\0".join(forms)
    words = map(bytes.split, joined.translate(_SPACED).split(b"\0"))
    return zip(words, joined.translate(None, _NAME_BYTES).split(b"\0"), strict=True)
