"""What the engineer reported, and whether the data shows it."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from inquest.analysis.telemetry.findings import CONVINCING, Finding, Kind, Period, figure, stamp
from inquest.analysis.telemetry.shifts import CLEAR, Shift, full_scale, shift_of
from inquest.analysis.telemetry.signals import Signal
from inquest.sources.telemetry.records import Span

_WORDS: dict[Kind, str] = {
    "latency": r"slow\w*|latenc\w+|response.times?|tak\w+ (too )?long\w*|sluggish|crawl\w+|lagg\w+"
    r"|p9\d|tim\w+.?outs?|hang\w*",
    "errors": r"errors?|fail\w*|(un)?availab\w+|5xx|50\d|outage|is down|success.rate|exceptions?|tim\w+.?outs?",
    "resource": r"cpu|memory|oom\w*|disk|heap|restart\w*|queue|backlog",
    "traffic": r"traffic|throughput|request.rate|flood\w*",
}
_ASKS_ABOUT_HEALTH = re.compile(
    r"(?i)\banything (wrong|broken)|\bfalse alarm|\bis [\w -]{1,40} (healthy|ok|okay|fine)\b"
)
_GENERIC_PARTS = {"service", "svc", "api", "app", "server", "web", "ts"}
_SERVICE_NAME = re.compile(r"(?i)\b(?!(?:the|our|an?|this|my|whole) )\w{1,40}[-_ ](service|svc|api|worker|db)\b")
_CHRONIC_FAILURES = 0.05
_A_TRACE = 0.5
_DOUBTFUL = 2.0
_BUCKETS = 40


@dataclass
class Symptom:
    kinds: list[Kind]
    """Empty when the description names nothing that telemetry measures."""
    services: list[str]
    """Those that it names, or else the ones that users call."""
    uncovered: str | None = None
    """A service that it names and of which there is no data."""

    def shows_in(self, signal: Signal) -> bool:
        is_served = signal.service in self.services and not signal.is_outgoing
        return is_served and signal.kind in (self.kinds or ("latency", "errors"))


@dataclass
class Verdict:
    is_real: bool | None
    line: str
    signal: Signal | None = None


def read_symptom(description: str, services: Collection[str], entries: Collection[str]) -> Symptom:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", description)
    kinds = [kind for kind, words in _WORDS.items() if re.search(rf"(?i)\b({words})\b", spaced)]
    if not kinds and _ASKS_ABOUT_HEALTH.search(description):
        kinds = ["latency", "errors"]
    named = [service for service in services if service and _mentions(description, service)]
    named = [name for name in named if not any(name != other and name in other for other in named)]
    named = named or [service for service in services if (core := _core(service)) and _mentions(description, core)]
    uncovered = None if named else _SERVICE_NAME.search(description)
    watched = sorted(named or set(entries) & set(services) or services)
    return Symptom(kinds, watched, uncovered[0] if uncovered else None)


def _mentions(description: str, name: str) -> bool:
    pattern = r"[\W_]?".join(map(re.escape, re.findall(r"[^\W_]+", name)))
    return bool(pattern and re.search(rf"(?i)(?<![^\W_]){pattern}(?![^\W_])", description))


def _core(service: str) -> str:
    """People say "checkout" for `checkout-service`."""
    parts = re.findall(r"[^\W_]+", service.lower().removesuffix("service"))
    return " ".join(part for part in parts if part not in _GENERIC_PARTS)


def request_signals(service: str, spans: list[Span], period: Period | None) -> list[Signal]:
    """Latency and failures of a service's traced requests, in runs of equally many, none across the onset."""
    size = max(5, len(spans) // _BUCKETS)
    split = sum(span.start < period.since for span in spans) if period else 0
    buckets = [
        [part[i] for i in indices]
        for part in (spans[:split], spans[split:])
        if part
        for indices in np.array_split(np.arange(len(part)), max(1, len(part) // size))
    ]
    times = np.array([bucket[0].start for bucket in buckets])
    latency = [np.mean([span.duration_ms for span in bucket]) for bucket in buckets]
    failed = [100 * np.mean([bool(span.error) for span in bucket]) for bucket in buckets]
    return [
        Signal(service, "mean latency of traced requests (ms)", times, np.array(latency)),
        Signal(service, "failed share of traced requests (%)", times, np.array(failed)),
    ]


def judge(symptom: Symptom, signals: list[Signal], causes: list[Finding], period: Period) -> Verdict:
    """`causes` are the findings in the services that show the symptom and in those that they depend on."""
    watched = [signal for signal in signals if symptom.shows_in(signal)]
    shifts = [shift for signal in watched if (shift := shift_of(signal, period))]
    shifts += [shift for s in watched if s.kind == "traffic" and (shift := shift_of(s, period, direction=-1))]
    worst = max(shifts, key=_clarity, default=None)
    if worst and _clarity(worst) < _A_TRACE:
        # Totals of a dependency waver on their own; it takes a trace of the same in the symptom to trust them.
        causes = [f for f in causes if f.source != "metrics" or f.kind not in ("latency", "errors")]
    cause = max(causes, key=lambda finding: finding.weight, default=None)
    signal = worst.signal if worst else None
    if worst and _clarity(worst) >= CLEAR:
        return Verdict(
            True, f"The symptom is real: on {worst.signal.service or 'the system'}, {worst.sentence}", signal
        )
    if cause and cause.weight >= CONVINCING:
        # A fault on one route is diluted in the totals of the service that users call.
        return Verdict(True, f"The symptom is real, though faint in the totals: {cause.line}", signal)
    if symptom.uncovered:
        return Verdict(None, f"The symptom cannot be judged: there are no metrics or traces of {symptom.uncovered}")
    unmeasured = set(symptom.kinds) - {shift.signal.kind for shift in shifts}
    where = ", ".join(filter(None, symptom.services[:3])) or "the system"
    if worst is None or unmeasured:
        what = " and ".join(sorted(unmeasured)) or "latency or errors"
        return Verdict(
            None,
            f"The symptom cannot be judged: no data on {what} of {where} both before and after {stamp(period.since)}",
        )
    if not symptom.kinds:
        return Verdict(
            None,
            f"The symptom cannot be judged: latency and errors of {where} are as usual, but it names neither",
            signal,
        )
    if chronic := next(filter(_was_already_failing, shifts), None):
        level = f"{chronic.signal.title} of {chronic.signal.service} was already {figure(chronic.before)}"
        return Verdict(None, f"The symptom cannot be judged: {level} before {stamp(period.since)}", chronic.signal)
    levels = f"{figure(worst.before)} before {stamp(period.since)} and at worst {figure(worst.after)} after"
    subject = f"{worst.signal.title} of {worst.signal.service or where}"
    if any(map(_is_doubtful, shifts)):
        return Verdict(None, f"The symptom cannot be judged: {subject} was {levels}, which may be noise", signal)
    return Verdict(False, f"The symptom does not show: {subject} was {levels}, within its usual variation", signal)


def _clarity(shift: Shift) -> float:
    """A service has many percentiles and each is noisy, so one of them must move further to convince."""
    return shift.deviations / (2 if shift.signal.is_tail else 1)


def _is_doubtful(shift: Shift) -> bool:
    """Too large to call healthy, in a signal too noisy to be sure."""
    if shift.signal.is_tail:
        return False
    is_slower = shift.signal.kind == "latency" and shift.growth >= 1.25
    return is_slower or (shift.deviations >= _DOUBTFUL and shift.factor >= 1.5)


def _was_already_failing(shift: Shift) -> bool:
    signal = shift.signal
    if signal.kind != "errors" or not signal.is_share:
        return False
    share = shift.before / full_scale(signal)
    return (share if signal.direction > 0 else 1 - share) >= _CHRONIC_FAILURES
