"""Incidents that need metrics or traces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from outages import formats
from outages.scene import ONSET, Curve, Scene, clock, flat, incident, step

CALLS = {"gateway": ["checkout", "catalog"], "checkout": ["stock", "payments"], "catalog": ["stock"]}
SERVICES = ("gateway", "checkout", "catalog", "stock", "payments")


def ramp(level: float, per_minute: float, start: float) -> Curve:
    return lambda minute: level + per_minute * max(0, minute - start)


@incident("Everything on app-1 is crawling", "thumbnailer", "memory|leak")
def leaking_process(scene: Scene) -> None:
    memory, processor = "process_resident_memory_bytes", "process_cpu_percent"
    curves: dict[tuple[str, ...], Curve] = {
        (metric, job, "app-1"): flat(level)
        for job in ("web", "thumbnailer", "scheduler")
        for metric, level in ((memory, 4e8), (processor, 20))
    }
    curves[memory, "thumbnailer", "app-1"] = ramp(4e8, 6e7, start=10)
    curves["node_memory_MemAvailable_bytes", "node", "app-1"] = lambda minute: max(1e8, ramp(5e9, -6e7, 10)(minute))
    curves["http_request_duration_seconds_p95", "web", "app-1"] = step(0.12, 2.5, at=92)
    scene.prometheus(["job", "instance"], curves)


@incident("Order confirmations go out very late", "lag|backlog|behind", service="mailer")
def queue_lag(scene: Scene) -> None:
    curves: dict[tuple[str, ...], Curve] = {
        (service, metric): flat(level)
        for service in ("mailer", "indexer", "ledger")
        for metric, level in (("consumer_lag", 30), ("messages_consumed_per_second", 50), ("cpu_percent", 35))
    }
    curves["mailer", "consumer_lag"] = ramp(30, 2700, ONSET)
    curves["mailer", "messages_consumed_per_second"] = step(50, 5)
    curves["indexer", "cpu_percent"] = lambda minute: 80 if minute % 30 < 3 else 35
    scene.long_metrics(["service", "metric"], curves)


@incident("Latency is up on several unrelated services", "node-b")
def sick_host(scene: Scene) -> None:
    curves: dict[tuple[str, ...], Curve] = {}
    for number, service in enumerate(("search", "profile", "ledger", "mailer", "feed", "export")):
        node = f"node-{'abc'[number % 3]}"
        curves["request_latency_ms", service, node] = step(40, 600 if node == "node-b" else 40)
        curves["requests_per_second", service, node] = flat(80)
        curves["node_cpu_iowait_percent", "", node] = step(2, 70 if node == "node-b" else 2)
    scene.prometheus(["service", "node"], curves)


def _dashboard() -> dict[str, Curve]:
    levels = {"latency_p95_ms": 120, "error_rate": 0.004, "cpu_percent": 30, "requests_per_s": 60}
    return {f"{service}_{metric}": flat(level) for service in SERVICES for metric, level in levels.items()}


@incident("gateway p95 latency alert", "cpu", service="stock")
def saturated_callee(scene: Scene) -> None:
    slow = {f"{service}_latency_p95_ms": step(120, 1000) for service in ("gateway", "checkout", "catalog", "stock")}
    scene.wide_metrics({**_dashboard(), **slow, "stock_cpu_percent": step(30, 95)})
    scene.table("calls.csv", "--topology", ["source", "target"], [(a, b) for a in CALLS for b in CALLS[a]])


@incident("gateway latency alert at 13:27 UTC", outcome="no_fault")
def false_alarm(scene: Scene) -> None:
    scene.wide_metrics({**_dashboard(), "catalog_cpu_percent": lambda minute: 70 if minute % 30 > 26 else 30})


@incident("Reports stopped being saved", "disk|space|filesystem", "/var/lib/reports")
def disk_in_metrics(scene: Scene) -> None:
    log = scene.log("reports.log", formats.python)
    scene.traffic(log)
    scene.noise(log)
    for minute in scene.times(3, ONSET):
        log(minute, "error", f"report {scene.randint(1000, 9999)} was not saved: write failed")
    free = "node_filesystem_avail_bytes"
    curves: dict[tuple[str, ...], Curve] = {
        (free, "files-1:9100", "/"): flat(2e10),
        (free, "files-1:9100", "/var/lib/reports"): lambda minute: max(0, 1e8 * (ONSET - minute)),
        ("node_load1", "files-1:9100", ""): flat(1.2),
    }
    scene.prometheus(["instance", "mountpoint"], curves)


@dataclass
class Span:
    trace: str
    id: str
    parent: str
    service: str
    start: int
    """Microseconds since the epoch."""
    length: int = 0
    failed: bool = False


def _spans(scene: Scene, fault: Callable[[Span], None]) -> Iterator[Span]:
    """Every request walks the call graph. From the onset on, `fault` may delay or fail a span's own work."""

    def call(trace: str, parent: str, service: str, start: int) -> list[Span]:
        span = Span(trace, f"{scene.getrandbits(64):016x}", parent, service, start, round(scene.about(8000)))
        if start > clock(ONSET).timestamp() * 1e6:
            fault(span)
        spans = [span]
        for callee in CALLS.get(service, []):
            below = call(trace, span.id, callee, start + span.length)
            span.length += below[0].length
            span.failed |= below[0].failed
            spans += below
        return spans

    for minute in scene.times(4):
        yield from call(f"{scene.getrandbits(128):032x}", "", "gateway", int(clock(minute).timestamp() * 1e6))


@incident("Pages take seconds to load", "stock", service="stock")
def slow_in_traces(scene: Scene) -> None:
    def fault(span: Span) -> None:
        span.length *= 150 if span.service == "stock" else 1

    traces: dict[str, list[object]] = {}
    for span in _spans(scene, fault):
        traces.setdefault(span.trace, []).append(
            {
                "traceID": span.trace,
                "spanID": span.id,
                "operationName": f"GET /{span.service}",
                "references": [{"refType": "CHILD_OF", "spanID": span.parent}] if span.parent else [],
                "startTime": span.start,
                "duration": span.length,
                "processID": span.service,
            }
        )
    processes = {service: {"serviceName": service} for service in SERVICES}
    data = [{"traceID": trace, "spans": spans, "processes": processes} for trace, spans in traces.items()]
    scene.json("--traces", "jaeger.json", {"data": data})


@incident("The gateway returns errors", "payments", "signing key", service="payments")
def errors_in_traces(scene: Scene) -> None:
    def fault(span: Span) -> None:
        span.failed = span.service == "payments" and scene.random() < 0.5

    spans: dict[str, list[object]] = {service: [] for service in SERVICES}
    for span in _spans(scene, fault):
        reason = "signing key k-2025 is disabled" if span.service == "payments" else "upstream error"
        spans[span.service].append(
            {
                "traceId": span.trace,
                "spanId": span.id,
                "parentSpanId": span.parent,
                "name": f"POST /{span.service}",
                "startTimeUnixNano": str(span.start * 1000),
                "endTimeUnixNano": str((span.start + span.length) * 1000),
                "status": {"code": 2, "message": reason} if span.failed else {},
            }
        )
    resources = [
        {
            "resource": {"attributes": [{"key": "service.name", "value": {"stringValue": name}}]},
            "scopeSpans": [{"spans": own}],
        }
        for name, own in spans.items()
    ]
    scene.json("--traces", "otlp.json", {"resourceSpans": resources})
