"""The course of an incident in the logs: when the failures began, when they ended, and whether they came back."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from inquest.analysis.logs.columns import Rows, Times
from inquest.analysis.logs.episodes import SIGNIFICANT, Span, rise
from inquest.analysis.logs.groups import Group, groups_of, positions_by, span_of
from inquest.analysis.logs.index import LogIndex
from inquest.analysis.spells import Spell, find_spells, usual_pause
from inquest.analysis.words import stems

_HOUR, _DAY = 3600, 86_400
_TOGETHER_SECONDS = 120
_BUSIEST_ROUTES = 30
_LEAST_EARLY_REQUESTS = 10
_SLOWNESS = re.compile(r"(?i)slow|latenc|sluggish|\bp9\d|\blag")


@dataclass
class Signal:
    """One kind of bad record."""

    text: str
    kind: Literal["logged", "slow"]
    gravity: int
    rows: Rows
    times: Times
    span: Span

    @cached_property
    def spells(self) -> list[Spell]:
        return find_spells(self.times, self.span)

    def during(self, start: float, end: float) -> Rows:
        return self.rows[np.searchsorted(self.times, start) : np.searchsorted(self.times, end, "right")]


@dataclass
class Course:
    main: Signal
    signals: list[Signal]
    """The main one, and those as grave that rose and fell with it."""
    spells: list[Spell]

    @property
    def start(self) -> float:
        return self.spells[0].start

    @property
    def end(self) -> float:
        return self.spells[-1].end

    @property
    def span(self) -> Span:
        return self.main.span

    @cached_property
    def pause(self) -> float:
        times = self.main.times
        return usual_pause(times[(times >= self.start) & (times <= self.end)])

    @property
    def is_start_seen(self) -> bool:
        return self.start - self.span.start > max(_TOGETHER_SECONDS, 2 * self.pause)

    @property
    def is_end_seen(self) -> bool:
        """Whether the logs go on for long enough after the last failure to tell a recovery from a pause."""
        return self.span.end - self.end > max(_TOGETHER_SECONDS, 3 * self.pause)

    @property
    def lingering(self) -> Rows:
        """Failures after the last spell, if they are too many for the baseline."""
        before, after = self.main.during(-math.inf, self.start - 1), self.main.during(self.end + 1, self.end + _DAY)
        time_before, time_after = self.start - self.span.start, min(self.span.end - self.end, _DAY)
        is_raised = self.is_start_seen and rise(len(before), len(after), time_before, time_after) >= SIGNIFICANT
        return after if is_raised else after[:0]

    def edges(self, spell: Spell) -> tuple[int, int]:
        """The rows of the first and the last failure of a spell."""
        rows = np.concatenate([signal.during(*spell) for signal in self.signals])
        times = np.concatenate([s.times[(s.times >= spell.start) & (s.times <= spell.end)] for s in self.signals])
        return int(rows[times.argmin()]), int(rows[times.argmax()])


class History:
    """Everything that the logs hold, by kind of record."""

    def __init__(self, index: LogIndex) -> None:
        self.index = index
        self.span = span_of(index.columns, math.inf)
        self.groups = [group for group in groups_of(index, math.inf) if not math.isnan(group.times[0])]
        self.signals = [*filter(None, map(_logged, self.groups)), *self._slow_routes()]

    def course(self, near: float | None, symptoms: str) -> Course | None:
        """Of the trouble that best fits a rough time and a few words."""
        words = stems(symptoms)

        def fit(signal: Signal, spell: Spell) -> float:
            is_meant = bool(_SLOWNESS.search(symptoms)) if signal.kind == "slow" else bool(words & stems(signal.text))
            weight = math.log(len(signal.during(*spell))) * signal.gravity**2 * (1 + is_meant * (3 - signal.gravity))
            return weight / (1 + _distance(spell, near) / _HOUR)

        found = [(signal, spell) for signal in self.signals for spell in signal.spells]
        if not found:
            return None
        main, anchor = max(found, key=lambda pair: fit(*pair))
        own = _around(anchor, main.spells)
        beside = [
            (signal, spell)
            for signal, spell in found
            if signal is not main and signal.gravity == 2 and any(_is_part_of(spell, known) for known in own)
        ]
        signals = list({id(signal): signal for signal in (main, *(signal for signal, _ in beside))}.values())
        return Course(main, signals, _merged(own + [spell for _, spell in beside]))

    def _slow_routes(self) -> Iterator[Signal]:
        columns = self.index.columns
        timed = columns.requests[~np.isnan(columns.requests["duration"] + columns.times[columns.requests["row"]])]
        timed = timed[np.argsort(columns.times[timed["row"]], kind="stable")]
        for route, positions in sorted(positions_by(timed["route"]), key=lambda p: -len(p[1]))[:_BUSIEST_ROUTES]:
            requests = timed[positions]
            early = requests["duration"][: len(requests) // 6]
            if route and len(early) >= _LEAST_EARLY_REQUESTS:
                median, high = np.quantile(early, [0.5, 0.98])
                limit = max(3 * median, median + 50, 1.2 * high)
                rows = requests["row"][requests["duration"] > limit].astype(np.intp)
                text = f"{columns.routes[route]} takes over {limit:,.0f} ms"
                yield Signal(text, "slow", 1, rows, columns.times[rows], self.span)


def _logged(group: Group) -> Signal | None:
    gravity = group.template.gravity or int(group.template.family.label[:1] == "4")
    dated = ~np.isnan(group.times)
    if not gravity:
        return None
    return Signal(group.template.text, "logged", gravity, group.rows[dated], group.times[dated], group.span)


def _distance(spell: Spell, near: float | None) -> float:
    """People often leave the day out, so the same hour of another day is fairly near too."""
    if near is None:
        return 0
    same_hour = abs((spell.start - near + _DAY / 2) % _DAY - _DAY / 2)
    return min(max(spell.start - near, near - spell.end, 0), same_hour + _HOUR)


def _around(anchor: Spell, spells: list[Spell]) -> list[Spell]:
    """What leads up to the anchor without a long break, and any relapse within a day."""
    start = anchor.start
    for spell in reversed(spells):
        if spell.start < start < spell.end + 2 * _HOUR:
            start = spell.start
    return [spell for spell in spells if start <= spell.start <= anchor.end + _DAY]


def _is_part_of(spell: Spell, known: Spell) -> bool:
    shared = min(spell.end, known.end) - max(spell.start, known.start)
    return shared + _TOGETHER_SECONDS >= (spell.end - spell.start) / 2


def _merged(spells: list[Spell]) -> list[Spell]:
    merged: list[Spell] = []
    for spell in sorted(spells):
        if merged and spell.start <= merged[-1].end + _TOGETHER_SECONDS:
            merged[-1] = Spell(merged[-1].start, max(merged[-1].end, spell.end))
        else:
            merged.append(spell)
    return merged
