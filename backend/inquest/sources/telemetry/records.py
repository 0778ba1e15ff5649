"""The records that every source of metrics and traces produces, and one run's collection of them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from inquest.domain.incident import Coverage, Gap

SERVICE_LABELS = (
    *("service", "service_name", "servicename", "svc", "app", "application", "component", "microservice"),
    *("destination_workload", "workload", "deployment", "container", "job"),
)
HOST_LABELS = ("host", "hostname", "host_name", "node", "nodename", "node_name", "machine", "server")

# Kubernetes draws generated suffixes from an alphabet without vowels.
_POD_SUFFIX = re.compile(r"(-[b-df-hj-np-tv-z0-9]{6,10})?-[b-df-hj-np-tv-z0-9]{5}$|-\d+$")


@dataclass(slots=True)
class MetricSeries:
    service: str
    """Empty for a series that describes a host, or the whole system."""
    name: str
    points: list[tuple[float, float]]
    """Seconds since the epoch, and the value. A counter may be given raw."""
    host: str | None = None
    labels: str = ""
    """What tells it from the service's other series of this name, as `pod=a,code=500`."""
    query: str = ""
    """What a live source was asked for it."""


@dataclass(slots=True)
class Span:
    trace_id: str
    span_id: str
    parent_id: str | None
    service: str
    operation: str
    start: float
    """Seconds since the epoch."""
    duration_ms: float
    error: str | None = None
    """What went wrong, if the span failed."""
    host: str | None = None
    peer: str | None = None
    """The database or remote service that it calls, which may send no spans of its own."""


@dataclass
class Topology:
    calls: set[tuple[str, str]] = field(default_factory=set)
    """Caller and callee."""
    placements: set[tuple[str, str]] = field(default_factory=set)
    """Service and host."""


@dataclass
class Telemetry:
    """What was read twice, as from overlapping exports, counts once."""

    topology: Topology = field(default_factory=Topology)
    coverage: list[Coverage] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    _series: dict[tuple[str, str, str | None, str], MetricSeries] = field(default_factory=dict)
    _spans: dict[tuple[str, str, str], Span] = field(default_factory=dict)
    _spellings: dict[str, str] = field(default_factory=dict)

    @property
    def series(self) -> list[MetricSeries]:
        """Each with its points in time order."""
        return list(self._series.values())

    @property
    def spans(self) -> list[Span]:
        return list(self._spans.values())

    def add_series(self, source: str, series: Iterable[MetricSeries]) -> None:
        times: list[float] = []
        services = set()
        for one in series:
            # The comparison drops NaN and the infinities, which Prometheus gives for an empty ratio.
            points = [point for point in one.points if abs(point[1]) < 1e150]
            if not points:
                continue
            service = self._spelled(one.service)
            key = (service, one.name, one.host, one.labels)
            known = self._series.setdefault(key, replace(one, service=service, points=[]))
            known.points = sorted(dict(known.points + points).items())
            times += [time for time, _ in points]
            services.add(service)
            self._place(service, one.host)
        self._cover(source, "metrics", times, services)

    def add_spans(self, source: str, spans: Iterable[Span]) -> None:
        added = list(spans)
        for span in added:
            span.service = self._spelled(span.service)
            self._spans[span.trace_id, span.span_id, span.service] = span
            self._place(span.service, span.host)
        self._cover(source, "traces", [span.start for span in added], {span.service for span in added})

    def add_topology(self, topology: Topology) -> None:
        self.topology.calls |= {(self._spelled(a), self._spelled(b)) for a, b in sorted(topology.calls)}
        self.topology.placements |= {(self._spelled(service), host) for service, host in sorted(topology.placements)}

    def _spelled(self, service: str) -> str:
        """Names that differ only in letter case or Unicode form are one service, spelled as it was first."""
        return self._spellings.setdefault(unicodedata.normalize("NFKC", service).casefold(), service)

    def _place(self, service: str, host: str | None) -> None:
        if service and host:
            self.topology.placements.add((service, host))

    def _cover(self, source: str, kind: Literal["metrics", "traces"], times: list[float], services: set[str]) -> None:
        if not times:
            self.gaps.append(Gap(what=f"{kind.capitalize()} from {source}", why="It holds no data."))
            return
        start, end = (datetime.fromtimestamp(time, UTC) for time in (min(times), max(times)))
        named = sorted(services - {""})
        self.coverage.append(
            Coverage(source=source, kind=kind, start=start, end=end, services=named, records=len(times))
        )


def series_from_labels(labels: Mapping[str, str], points: list[tuple[float, float]], name: str = "") -> MetricSeries:
    """A series from Prometheus-style labels. `name` stands in when they hold none, as after `rate()`."""
    rest = dict(labels)
    name = rest.pop("__name__", name) or "value"
    service, host = _take_label(rest, SERVICE_LABELS), _take_label(rest, HOST_LABELS)
    if name.startswith("node_") and (host or "instance" in rest):
        # The job of a host's exporter is not a service.
        service, host = None, host or rest.pop("instance").rsplit(":", 1)[0]
    elif service is None and "pod" in rest:
        service = workload_of(rest["pod"])
    return MetricSeries(service or "", name, points, host, ",".join(f"{k}={v}" for k, v in sorted(rest.items())))


def _take_label(labels: dict[str, str], names: Iterable[str]) -> str | None:
    return next((labels.pop(name) for name in names if labels.get(name)), None)


def workload_of(pod: str) -> str:
    """`cart-7d9f8b6c5d-x2k4p` and `cart-0` are pods of `cart`."""
    return _POD_SUFFIX.sub("", pod)
