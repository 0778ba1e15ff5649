"""Series as single lines, short enough for a prompt."""

import numpy as np

from inquest.analysis.telemetry.findings import Period, figure, stamp
from inquest.analysis.telemetry.shifts import shift_of
from inquest.analysis.telemetry.signals import Signal, signals_of
from inquest.sources.telemetry.records import MetricSeries

_SHOWN_VALUES = 12


def series_lines(series: list[MetricSeries], period: Period, onset: float | None) -> list[str]:
    """Those with samples in the period, the ones that moved most since the onset first."""
    lines = []
    for signal in signals_of(series):
        inside = (signal.times >= period.since) & (signal.times <= period.until)
        if not inside.any():
            continue
        times, values = signal.times[inside], signal.values[inside]
        means = " ".join(figure(part.mean()) for part in np.array_split(values, min(len(values), _SHOWN_VALUES)))
        line = (
            f"{_title(signal)}: {len(values)} samples from {stamp(times[0])} to {stamp(times[-1])}, "
            f"lowest {figure(values.min())}, highest {figure(values.max())} at {stamp(times[values.argmax()])}, "
            f"last {figure(values[-1])}; over time: {means}"
        )
        shift = shift_of(signal, Period(onset)) if onset else None
        lines.append((-shift.deviations, f"{line}; baseline {figure(shift.before)}") if shift else (0.0, line))
    return [line for _, line in sorted(lines)]


def _title(signal: Signal) -> str:
    return " ".join([" on ".join(filter(None, (signal.service, signal.host))), *signal.title.split()]).strip()
