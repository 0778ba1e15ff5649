"""Cuts the times at which something happened into the spells in which it happened far more than usual."""

import math
from typing import NamedTuple

import numpy as np

from inquest.analysis.logs.columns import Times
from inquest.analysis.logs.episodes import SIGNIFICANT, Span, find_episode

_LEAST_EVENTS = 3
_LEAST_BREAK_SECONDS = 300
_CHANCE = 0.02
_MOST_SHARE = 0.8
_MOST_RISE = 200
"""A far higher rate at the peak must not make the lighter start and end of a spell pass for the baseline."""


class Spell(NamedTuple):
    start: float
    end: float


def find_spells(times: Times, span: Span) -> list[Spell]:
    """None for what happens at one rate throughout. The times are sorted."""
    if len(times) < _LEAST_EVENTS or span.end <= span.start:
        return []
    episode = find_episode(times, span)
    if episode is None:
        # Too few to have a rate, or with no quiet before them: then they must be too close together for chance.
        share = (times[-1] - times[0]) / (span.end - span.start)
        is_confined = share < _MOST_SHARE and len(times) * share ** (len(times) - 1) < _CHANCE
        return _between_breaks(times, usual_pause(times)) if is_confined else []
    before = int(np.searchsorted(times, episode.start))
    inside = times[before : np.searchsorted(times, episode.end, "right")]
    if before == 0:
        return _between_breaks(times, usual_pause(inside))
    baseline = before / (episode.start - span.start)
    rate = len(inside) / max(episode.end - episode.start, 1)
    return _above_baseline(times, baseline, min(max(rate, 3 * baseline), _MOST_RISE * baseline))


def usual_pause(times: Times) -> float:
    """Between one event and the next, where a burst of retries is one event."""
    pauses = np.diff(times)
    pauses = pauses[pauses >= 1]
    return float(np.quantile(pauses, 0.75, method="lower")) if len(pauses) else 1.0


def _between_breaks(times: Times, pause: float) -> list[Spell]:
    # Of random pauses, a quarter outlast the usual one, a sixteenth twice that, and so on.
    longest_by_chance = math.log(len(times) / _CHANCE, 4) * pause
    breaks = np.flatnonzero(np.diff(times) > max(_LEAST_BREAK_SECONDS, longest_by_chance)) + 1
    return [Spell(float(part[0]), float(part[-1])) for part in np.split(times, breaks) if len(part) >= _LEAST_EVENTS]


def _above_baseline(times: Times, baseline: float, rate: float) -> list[Spell]:
    """The stretches that are far likelier at `rate` than at `baseline`, by the running log-likelihood ratio."""
    reward = math.log(rate / baseline)
    scores = (reward * np.arange(len(times)) - (rate - baseline) * (times - times[0])).tolist()
    fall_that_ends = max(2 * SIGNIFICANT, (rate - baseline) * _LEAST_BREAK_SECONDS)
    spells, first, peak = [], 0, 0
    for position, score in enumerate([*scores, -math.inf]):
        if score >= scores[peak]:
            peak = position
        elif score < scores[first] or score < scores[peak] - fall_that_ends:
            if scores[peak] - scores[first] >= 1.5 * SIGNIFICANT:
                spells.append(Spell(float(times[first]), float(times[peak])))
            first = peak = position
    return spells
