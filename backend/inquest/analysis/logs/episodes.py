"""Finds the stretch of time in which something happened far more often than otherwise."""

from typing import NamedTuple

import numpy as np

from inquest.analysis.logs.columns import Times

SIGNIFICANT = 7.0
"""The log-likelihood ratio past which an episode is unlikely to be chance, given how many are tried."""
_LEAST_RISE = 3
_LEAST_BASELINE_SHARE = 0.03
_CANDIDATES = 80
_SLOTS = 3000


class Span(NamedTuple):
    start: float
    end: float


class Episode(NamedTuple):
    start: float
    end: float
    strength: float


def find_episode(times: Times, span: Span, has_strays: bool = False) -> Episode | None:
    """The likeliest episode among these sorted times, if the quiet before it is long enough to tell.

    With `has_strays`, a few such events are usual, and so not the episode's slow start.
    """
    length = span.end - span.start
    if len(times) < 3 or length <= 0:
        return None
    # Retries and batches come in bursts, which are one event and not many.
    slots, firsts = np.unique(((times - span.start) / length * _SLOTS).astype(np.int64), return_index=True)
    for events in (times[firsts], times) if len(slots) > _SLOTS / 10 else (times[firsts],):
        if episode := _scan(events, span, has_strays):
            return episode
    is_one_burst = len(times) >= 10 and times[-1] - times[0] < length / 100 and times[0] > span.start + length / 10
    return Episode(times[0], times[-1], SIGNIFICANT) if is_one_burst else None


def rise(before: float, after: float, time_before: float, time_after: float) -> float:
    """The log-likelihood ratio of a higher rate after against one rate throughout; 0 if it did not rise."""
    return float(_log_ratio(np.array(after), np.array(time_after), before + after, time_before + time_after))


def _scan(times: Times, span: Span, has_strays: bool) -> Episode | None:
    count, length = len(times), span.end - span.start
    marks = np.unique(np.linspace(0, count - 1, _CANDIDATES).astype(np.intp))

    def strengths(first: np.ndarray, last: np.ndarray) -> Times:
        inside = np.maximum(last - first + 1, 0)
        lasting = np.maximum(times[last] - times[first], length / _SLOTS) * (1 + 2 / np.maximum(inside, 1))
        ratio = _log_ratio(inside, np.minimum(lasting, length * 0.999), count, length)
        return np.where(inside >= 3, ratio, 0)

    coarse = strengths(marks[:, None], marks[None, :])
    last = marks[int(coarse.argmax()) % len(marks)]
    fine = strengths(np.arange(last + 1), last)
    first = int(fine.argmax())
    inside, quiet = last - first + 1, times[first] - span.start
    expected_before = inside / max(times[last] - times[first], length / _SLOTS) * quiet
    stands_out = expected_before >= _LEAST_RISE * max(first, 1.5) and inside >= count / 4
    # Chronic noise comes in spells of its own, so it needs more proof than what was never seen before.
    needed = SIGNIFICANT if first <= 2 else 2 * SIGNIFICANT
    if fine[first] < needed or quiet < length * _LEAST_BASELINE_SHARE or not stands_out:
        return None
    # Trouble often starts slowly; with nothing at all before them, the first few belong to it.
    if not has_strays and first < inside / 2 and times[0] - span.start > 2 * (times[first] - times[0]):
        first = 0
    return Episode(times[first], times[last], float(fine[first]) if first else max(float(fine.max()), SIGNIFICANT))


def _log_ratio(inside: np.ndarray, lasting: np.ndarray, count: float, length: float) -> Times:
    expected = np.clip(count * lasting / max(length, 1e-9), 1e-9, max(count - 1e-9, 1e-9))
    outside = count - inside
    ratio = inside * np.log(np.maximum(inside, 1e-9) / expected)
    ratio = ratio + outside * np.log(np.maximum(outside, 1e-9) / np.maximum(count - expected, 1e-9))
    return np.where(inside > expected, ratio, 0)
