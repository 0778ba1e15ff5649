"""Seeded telemetry of a small shop, with faults that begin at ONSET."""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime

from inquest.sources.telemetry.records import MetricSeries, Span, Telemetry

START = 1_710_338_400
ONSET = START + 1800
SINCE = datetime.fromtimestamp(ONSET, UTC)
CALLS = {"web": ["cart", "search", "ads"], "cart": ["stock"], "search": ["index"], "ads": [], "stock": [], "index": []}


@dataclass
class Shop:
    slow: dict[str, float] = field(default_factory=dict)
    """Milliseconds of extra work."""
    failing: str | None = None
    far: str | None = None
    """The service whose network is slow."""
    giving_up: str | None = None
    """The service that returns without making its calls."""
    hosts: dict[str, str] = field(default_factory=dict)
    seed: int = 0

    def spans(self):
        self.random = random.Random(self.seed)
        return [span for n in range(240) for span in self._serve(f"t{n:04}", "web", None, START + 10 * n)]

    def series(self):
        """What a scrape each minute would show of the same requests."""
        served = {}
        for span in self.spans():
            if span.operation == "serve":
                served.setdefault(span.service, {}).setdefault(span.start // 60 * 60, []).append(span)
        measures = {"latency_ms": lambda span: span.duration_ms, "error_ratio": lambda span: bool(span.error)}
        return [
            MetricSeries(service, name, [(at, sum(map(measure, spans)) / len(spans)) for at, spans in minutes.items()])
            for service, minutes in served.items()
            for name, measure in measures.items()
        ]

    def traced(self):
        telemetry = Telemetry()
        telemetry.add_spans("traces", self.spans())
        return telemetry

    def measured(self):
        telemetry = Telemetry()
        telemetry.add_series("metrics", self.series())
        telemetry.topology.calls |= {(caller, callee) for caller in CALLS for callee in CALLS[caller]}
        return telemetry

    def _serve(self, trace, service, parent, start):
        faulty = start >= ONSET
        host = self.hosts.get(service)
        spent = self.random.uniform(8, 12) + faulty * self.slow.get(service, 0)
        error = f"{service} is out of connections" if faulty and service == self.failing else None
        spans = []
        for callee in [] if faulty and service == self.giving_up else CALLS[service]:
            transit = self.random.uniform(1, 2) + 300 * (faulty and self.far in (service, callee))
            at, call = start + spent / 1000, f"{service}>{callee}"
            below = self._serve(trace, callee, call, at + transit / 2000)
            took = below[0].duration_ms + transit
            spans += [Span(trace, call, service, service, f"call {callee}", at, took, below[0].error, host), *below]
            spent, error = spent + took, error or below[0].error
        return [Span(trace, service, parent, service, "serve", start, spent, error, host), *spans]


def gauge(service, name, before, after, host=None):
    points = [(START + 60 * n, (after if START + 60 * n >= ONSET else before) * (1 + n % 3 / 100)) for n in range(40)]
    return MetricSeries(service, name, points, host)
