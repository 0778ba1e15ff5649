"""How far a signal has left its baseline, and when it began to."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inquest.analysis.telemetry.findings import Period, figure, ramp, stamp
from inquest.analysis.telemetry.signals import Floats, Signal

CLEAR = 4.0
"""Deviations from which a shift is taken for more than noise."""

_MIN_BASELINE = 2
_MIN_SETTLED = 6
_STEADY_SHARE = 0.03
_STEADY_FAILURES = 0.001


@dataclass
class Shift:
    signal: Signal
    before: float
    after: float
    """The worst level that lasted."""
    at: float
    """When it had come halfway."""
    deviations: float
    """From `before` to `after` in the bad direction, in units of the baseline's spread."""
    baseline_samples: int
    growth: float
    """Its mean over the period, as a multiple of its mean over the baseline."""

    @property
    def change(self) -> float:
        return (self.after - self.before) * self.signal.direction

    @property
    def factor(self) -> float:
        """How many times worse it is."""
        low, high = sorted((abs(self.before), abs(self.after)))
        return high / low if low else math.inf if high else 1.0

    @property
    def certainty(self) -> float:
        return ramp(math.log(max(self.deviations, 1e-9)), math.log(CLEAR / 2), math.log(CLEAR * 3))

    @property
    def came_earlier(self) -> bool:
        """Whether the baseline had already ended at about this level."""
        latest = float(self.signal.values[self.baseline_samples - 1])
        return (latest - self.before) * self.signal.direction >= 0.8 * self.change

    @property
    def sentence(self) -> str:
        verb = "rose" if self.after > self.before else "fell"
        return f"{self.signal.title} {verb} from {figure(self.before)} to {figure(self.after)} at {stamp(self.at)}"


def full_scale(signal: Signal) -> float:
    """Whether a share is written as a percentage or as a fraction."""
    return 100.0 if "%" in signal.name or float(signal.values.max()) > 1 else 1.0


def shift_of(signal: Signal, period: Period, direction: int | None = None) -> Shift | None:
    """None unless the signal has samples from both before and during the period."""
    direction = direction or signal.direction
    times, values = signal.times, signal.values * direction
    # A bucket is often stamped with its start, so the last one before the period may already hold the trouble.
    first = int(np.searchsorted(times, period.since - signal.step, side="right"))
    if first < _MIN_BASELINE:
        first = int(np.searchsorted(times, period.since))
    last = int(np.searchsorted(times, period.until, side="right"))
    if first < _MIN_BASELINE or last <= first or times[last - 1] < period.since:
        return None
    run = min(last - first, 2 if last - first < 12 else 3)
    levels = _lasting(values[first:last], run)
    worst = int(levels.argmax())
    usual = _quantile(values[:first], 0.5)
    deviations = (levels[worst] - usual) / _spread(signal, _before_the_trouble(signal, values, first), run)
    halfway = min(levels[worst], (usual + levels[worst]) / 2)
    begins = first + int(np.argmax(levels >= halfway))
    at = times[begins + int(np.argmax(values[begins : begins + run] >= halfway))]
    earlier = float(values[:first].mean())
    growth = float(values[first:last].mean()) / earlier if earlier else 1.0
    return Shift(
        signal, usual * direction, float(levels[worst]) * direction + 0.0, float(at), float(deviations), first, growth
    )


def onset_of(signal: Signal) -> tuple[float, float] | None:
    """When the signal's worst excursion began, and its size in deviations."""
    values = signal.values * signal.direction
    if len(values) < 6:
        return None
    opening = values[: max(4, len(values) // 4)]
    usual, spread = _quantile(opening, 0.5), _spread(signal, opening, 1)
    levels = (sliding_window_view(values, 2).min(axis=1) - usual) / spread
    start = int(levels.argmax())
    size = float(levels[start])
    while start > 0 and levels[start - 1] > max(CLEAR * 0.75, size * 0.05):
        start -= 1
    return (float(signal.times[start]), size) if size >= CLEAR and start >= _MIN_BASELINE else None


def _before_the_trouble(signal: Signal, values: Floats, first: int) -> Floats:
    """The baseline, less an excursion that runs unbroken into the period: a reported start is often late."""
    settled = 2 * first // 3
    if settled < _MIN_SETTLED:
        return values[:first]
    ceiling = _quantile(values[:settled], 0.5) + CLEAR * _spread(signal, values[:settled], 1)
    calm = np.flatnonzero(values[settled : first + 1] <= ceiling)
    return values[: min(first, settled + int(calm[-1]) + 1) if len(calm) else settled]


def _quantile(values: Floats, share: float) -> float:
    """Many times faster than NumPy's own on the short arrays of thousands of series."""
    return float(np.sort(values)[round(share * (len(values) - 1))])


def _lasting(values: Floats, run: int) -> Floats:
    """The level of each run of samples, weighted towards its lowest, so that one spike counts for little."""
    runs = sliding_window_view(values, min(run, len(values)))
    return np.asarray((runs.mean(axis=1) + runs.min(axis=1)) / 2)


def _spread(signal: Signal, baseline: Floats, run: int) -> float:
    """A robust standard deviation, with a floor so that a flat baseline does not make every wobble huge."""
    usual = _quantile(baseline, 0.5)
    typical = 1.4826 * _quantile(np.abs(baseline - usual), 0.5)
    recurring = (_quantile(_lasting(baseline, run), 0.98) - usual) / 2
    if signal.kind == "errors" and signal.is_share:
        floor = _STEADY_FAILURES * full_scale(signal)
    else:
        floor = _STEADY_SHARE * (abs(usual) or float(np.abs(signal.values).max()))
    return max(typical, recurring, floor, 1e-12) * (1 + 2 / len(baseline))
