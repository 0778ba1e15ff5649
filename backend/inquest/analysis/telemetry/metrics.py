"""Findings in metrics: slowness and failures that no callee explains, exhausted resources, floods and silence."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from inquest.analysis.telemetry.calls import CallGraph
from inquest.analysis.telemetry.findings import Finding, Kind, Period, ramp, stamp
from inquest.analysis.telemetry.shifts import CLEAR, Shift, full_scale
from inquest.analysis.telemetry.signals import Signal

_STRENGTH: dict[Kind, float] = {"resource": 0.8, "traffic": 0.3, "other": 0.1}
_SILENT_STEPS = 3


def metric_findings(shifts: list[Shift], graph: CallGraph, silent: list[Finding]) -> list[Finding]:
    requests = _requests(shifts)
    served = [shift for shift in shifts if shift.signal.service and not shift.signal.is_outgoing]
    findings = list(silent)
    for kind in ("latency", "errors"):
        clearest = _clearest([shift for shift in served if shift.signal.kind == kind])
        findings += _origins(clearest, requests, graph, {finding.service for finding in silent})
    findings += [_strain(s) for s in shifts if s.signal.kind in _STRENGTH and s.deviations >= CLEAR]
    return findings


def silences(signals: list[Signal], period: Period) -> Iterator[Finding]:
    """Services that reported steadily until the trouble and then stopped, while others went on."""
    end = min(max((float(signal.times[-1]) for signal in signals), default=0.0), period.until)
    latest = {signal.service: signal for signal in sorted(signals, key=lambda signal: signal.times[-1])}
    for service, signal in latest.items():
        last, step = float(signal.times[-1]), signal.step
        was_steady = len(signal.times) >= 5 and np.diff(signal.times[-5:]).max() <= 1.5 * step
        if service and was_steady and period.since - 1.5 * step <= last <= end - _SILENT_STEPS * step:
            yield Finding(service, "errors", "metrics", 0.7, f"it reported no metric after {stamp(last)}")


def _requests(shifts: list[Shift]) -> dict[str, float]:
    """Each service's request rate around the trouble."""
    rates: dict[str, dict[str | None, float]] = defaultdict(dict)
    for shift in shifts:
        if shift.signal.kind == "traffic" and not shift.signal.is_outgoing:
            rates[shift.signal.service][shift.signal.host] = float(shift.signal.values[shift.baseline_samples :].mean())
    return {service: sum(by_host.values()) for service, by_host in rates.items()}


def _clearest(shifts: list[Shift]) -> list[Shift]:
    """One for each service and host: of its means, or of its percentiles if it has no mean."""
    ordered = sorted(shifts, key=lambda shift: (not shift.signal.is_tail, shift.deviations))
    return list({(shift.signal.service, shift.signal.host): shift for shift in ordered}.values())


def _origins(shifts: list[Shift], requests: dict[str, float], graph: CallGraph, silent: set[str]) -> Iterator[Finding]:
    """Extra seconds and extra failures add up along calls, so a service owns what its callees do not account for."""
    moved = [shift for shift in shifts if shift.certainty > 0]
    usual_rate = float(np.median(list(requests.values()))) if requests else 1.0
    burdens: dict[str, float] = defaultdict(float)
    for shift in moved:
        service = shift.signal.service
        burdens[service] = max(burdens[service], _burden(shift, requests.get(service, usual_rate)))
    measured = {shift.signal.service for shift in shifts} | silent
    heaviest = max(burdens.values(), default=0.0)
    burdens |= dict.fromkeys(silent, heaviest)
    for shift in moved:
        service = shift.signal.service
        if not (burden := burdens[service]):
            continue
        callees = {callee: burdens.get(callee, 0.0) for callee in graph.nearest(service, measured)}
        explained = ramp(sum(callees.values()) / burden, 0.1, 0.7)
        # Slowness and failures reach callers at once, so what was there before the trouble did not start it.
        timing = 0.5 if shift.came_earlier else 1.0
        size = ramp(shift.factor, 1, 2) if shift.signal.kind == "latency" else 1.0
        # With no place in the call graph, an origin cannot be told from an echo.
        placed = 1.0 if service in graph.services else 0.4 if len(measured) > 1 else 0.2
        yield Finding(
            service,
            shift.signal.kind,
            "metrics",
            strength=timing * size * shift.certainty * math.sqrt(burden / heaviest),
            sentence=shift.sentence,
            own=placed * (1 - 0.9 * explained),
            echo_of=max(callees, key=lambda callee: callees[callee]) if explained else None,
            host=shift.signal.host,
        )


def _burden(shift: Shift, requests: float) -> float:
    signal = shift.signal
    if signal.kind == "errors":
        return shift.change / full_scale(signal) * requests if signal.is_share else shift.change
    is_milliseconds = not {"ms", "millis", "milliseconds"}.isdisjoint(signal.words.split())
    return shift.change * requests / (1000 if is_milliseconds else 1)


def _strain(shift: Shift) -> Finding:
    signal = shift.signal
    size = ramp(math.log(shift.factor), math.log(1.2), math.log(8))
    if signal.kind == "resource" and signal.is_share and signal.direction > 0:
        # A gauge with a ceiling matters as it nears the ceiling, however many times it has multiplied.
        fullness = ramp(shift.after / full_scale(signal), 0.3, 0.9)
        size = max(size * 0.6, fullness * ramp(shift.factor, 1.1, 1.5))
    else:
        size *= 0.6
    strength = _STRENGTH[signal.kind] * shift.certainty * size
    # A host's gauge, copied onto each service that runs there, says little about any one of them.
    own = 0.15 if signal.describes_host and signal.service else 1.0
    return Finding(signal.service, signal.kind, "metrics", strength, shift.sentence, own, host=signal.host)
