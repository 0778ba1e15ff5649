"""Turns raw series into signals: counters become rates, and each name is given a meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inquest.analysis.telemetry.findings import Kind
from inquest.sources.telemetry.records import MetricSeries

Floats = NDArray[np.float64]

_GOOD_WHEN_HIGH = re.compile(r"\b(success\w*|availab\w+|uptime|healthy|ready|free|idle|avail)\b|^up$")
_KINDS: list[tuple[Kind, re.Pattern[str]]] = [
    ("errors", re.compile(r"\b(err(ors?)?|fail\w*|faults?|5 ?xx|timeouts?|success\w*|availability)\b|^up$")),
    ("latency", re.compile(r"\b(latency|lat|duration|(response|resp) time|rt|rtt|delay)\b(?!.* count$)")),
    (
        "resource",
        re.compile(
            r"\b(cpu|mem\w*|heap|rss|disk\w*|filesystem|fs|iowait|throttl\w+|oom\w*|restarts?|queue\w*|backlog|lag"
            r"|pool|connections?|sockets?|threads?|goroutines|fds?|gc)\b|^node load"
        ),
    ),
    ("traffic", re.compile(r"\b(requests?|reqs?|rps|qps|throughput|workload|calls|hits|traffic|count)\b")),
]
_FAILED_LABEL = re.compile(r"(?i)(^|,)\w*(code|status|outcome|result)=(5\w\w|\w*error|fail\w*)(,|$)")
_COUNTER = re.compile(r"[_.](total|count|sum)$")


@dataclass
class Signal:
    service: str
    name: str
    times: Floats
    values: Floats
    host: str | None = None
    labels: str = ""

    @cached_property
    def title(self) -> str:
        return f"{self.name}{{{self.labels}}}" if self.labels else self.name

    @cached_property
    def words(self) -> str:
        return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+", self.name)).lower()

    @cached_property
    def kind(self) -> Kind:
        words = self.words
        return next((kind for kind, pattern in _KINDS if pattern.search(words)), "other")

    @cached_property
    def direction(self) -> int:
        """1 when a rise is bad, -1 when a fall is."""
        return -1 if _GOOD_WHEN_HIGH.search(self.words) else 1

    @cached_property
    def is_share(self) -> bool:
        return self.direction < 0 or bool(re.search(r"(?i)%|percent|pct|ratio|share|error.?rate", self.name))

    @cached_property
    def is_tail(self) -> bool:
        """A percentile or a maximum, which is noisier than a mean and cannot be added up along calls."""
        return bool(re.search(r"\b(p ?\d\d+|9\d+|max\w*|median)\b", self.words)) or "quantile=" in self.labels

    @cached_property
    def is_outgoing(self) -> bool:
        """It measures the calls that the service makes, not those that it serves."""
        return bool(re.search(r"\b(client|upstream|outbound|egress)\b", self.words))

    @cached_property
    def describes_host(self) -> bool:
        return not self.service or self.words.startswith(("node ", "host "))

    @cached_property
    def step(self) -> float:
        return float(np.median(np.diff(self.times))) if len(self.times) > 1 else 0.0


def signals_of(series: list[MetricSeries]) -> list[Signal]:
    signals = [_signal(one) for one in series if not one.name.endswith(("_bucket", "_created"))]
    signals = [signal for signal in _with_means(signals) if len(signal.times)]
    requests: defaultdict[tuple[str, str | None, str], list[Signal]] = defaultdict(list)
    others: list[Signal] = []
    for signal in signals:
        is_count = signal.kind == "traffic"
        (requests[signal.service, signal.host, signal.name] if is_count else others).append(signal)
    return others + [signal for parts in requests.values() for signal in _totals(parts)]


def _signal(series: MetricSeries) -> Signal:
    times, values = np.array(series.points, dtype=float).T
    steps = np.diff(values)
    # A counter only falls when its process restarts, and then to nearly nothing.
    resets = (steps < 0) & (values[1:] < values[:-1] / 2)
    only_grows = len(steps) >= 3 and bool(np.all((steps >= 0) | resets)) and resets.mean() <= 0.1
    if _COUNTER.search(series.name) and only_grows:
        times, values = times[1:], np.where(resets, values[1:], steps) / np.diff(times)
    signal = Signal(series.service, series.name, times, values, series.host, series.labels)
    return replace(signal, name=f"idle {signal.name}") if "mode=idle" in signal.labels else signal


def _with_means(signals: list[Signal]) -> Iterator[Signal]:
    """A histogram's sum, divided by its count."""
    counts = {(s.service, s.host, s.labels, s.name[:-6]): s for s in signals if s.name.endswith("_count")}
    for signal in signals:
        count = counts.get((signal.service, signal.host, signal.labels, signal.name.removesuffix("_sum")))
        if count is None or not signal.name.endswith("_sum"):
            yield signal
            continue
        calls = np.interp(signal.times, count.times, count.values)
        busy = calls > 0
        name = f"{signal.name[:-4]} mean"
        yield replace(signal, name=name, times=signal.times[busy], values=signal.values[busy] / calls[busy])


def _totals(parts: list[Signal]) -> Iterator[Signal]:
    """Requests over all routes and statuses, and the share that failed."""
    times = max((part.times for part in parts), key=len)

    def total(chosen: list[Signal]) -> Floats:
        return sum((np.interp(times, p.times, p.values, left=0, right=0) for p in chosen), np.zeros(len(times)))

    requests = replace(parts[0], labels="", times=times, values=total(parts))
    yield requests
    if any(re.search(r"(?i)(code|status|outcome|result)=", part.labels) for part in parts):
        failed = total([part for part in parts if _FAILED_LABEL.search(part.labels)])
        shares = 100 * failed / np.maximum(requests.values, 1e-12)
        yield replace(requests, name=f"failed share of {requests.name} (%)", values=shares)
