"""Resources that are used up little by little. A leak has no onset, and hides in its own baseline."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inquest.analysis.telemetry.findings import Finding, Period, figure, ramp, stamp
from inquest.analysis.telemetry.shifts import full_scale
from inquest.analysis.telemetry.signals import Signal

_HELD = re.compile(
    r"\b(mem\w*|heap|rss|disk|filesystem|fs|fds?|sockets?|connections?|threads?|goroutines"
    r"|lag|backlog|queue)\b"
)
_CUMULATIVE = re.compile(r"\b(total|cumulative|read|reads|written|writes|alloc\w*|created|io|time)\b")
_LEAST_SAMPLES = 12
_PARTS = 6


class Growth(NamedTuple):
    finding: Finding
    worst_at: float


def growths(signals: list[Signal], period: Period) -> Iterator[Growth]:
    for signal in signals:
        is_held = signal.kind == "resource" and _HELD.search(signal.words) and not _CUMULATIVE.search(signal.words)
        if is_held and (growth := _growth(signal, period)):
            yield growth


def _growth(signal: Signal, period: Period) -> Growth | None:
    """The climb that ends at the worst level, if it was long, steady, and still felt in the period."""
    values = (signal.values * signal.direction)[signal.times <= period.until]
    if len(values) < _LEAST_SAMPLES:
        return None
    margin = 0.03 * np.ptp(values)
    last = int(np.argmax(values >= values.max() - margin))
    first = int(np.flatnonzero(values[: last + 1] <= values[: last + 1].min() + margin)[-1])
    if last - first < max(_LEAST_SAMPLES, len(values) / 5):
        return None
    steps = np.diff([np.median(part) for part in np.array_split(values[first : last + 1], _PARTS)])
    later = values[signal.times[: len(values)] >= period.since - 5 * signal.step]
    if steps.min() <= steps.sum() / 20 or not len(later) or later.max() < values[last] - 8 * margin:
        return None
    before, after = float(signal.values[first]), float(signal.values[last])
    low, high = sorted((abs(before), abs(after)))
    size = ramp(math.log(high / max(low, high / 100)), math.log(1.5), math.log(4))
    if signal.is_share and signal.direction > 0:
        fullness = after / full_scale(signal)
        size = max(size * ramp(fullness, 0.3, 0.9), ramp(fullness, 0.85, 0.97) * ramp(high - low, 0, high / 5))
    sentence = (
        f"{signal.title} {'grew' if after > before else 'fell'} steadily from {figure(before)} at "
        f"{stamp(signal.times[first])} to {figure(after)} at {stamp(signal.times[last])}"
    )
    own = 0.15 if signal.describes_host and signal.service else 1.0
    finding = Finding(signal.service, "resource", "metrics", 0.8 * size, sentence, own, host=signal.host)
    return Growth(finding, float(signal.times[last])) if size >= 0.5 else None
