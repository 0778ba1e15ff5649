"""Jaeger, through its v3 API, which answers in OTLP JSON."""

from inquest.settings.live import JaegerSettings
from inquest.sources.http import HttpSource, Page, collect_each, well_formed
from inquest.sources.live.readings import Period, connect, iso
from inquest.sources.telemetry.records import Span
from inquest.sources.telemetry.traces import json_spans

_SLICES = 4
_MAX_SERVICES = 40


def list_services(http: HttpSource) -> list[str]:
    with well_formed(http.name):
        names = http.get("/api/v3/services").get("services") or []
        return sorted(name for name in names if not name.startswith("jaeger"))


def read_spans(settings: JaegerSettings, period: Period, limit: int) -> Page[Span]:
    """The spans of up to `limit` traces, spread over the services and the period."""
    with connect("Jaeger", settings) as http:
        services = settings.services or list_services(http)
        searches = [(service, part) for service in services[:_MAX_SERVICES] for part in period.split(_SLICES)]
        share = max(1, limit // max(1, len(searches)))
        found = collect_each(lambda search: _search(http, *search, share), searches)
    if len(services) > _MAX_SERVICES:
        found.notices.append(f"Only {_MAX_SERVICES} of {len(services)} services were searched; list them in services.")
    # A trace is found once for each service that it passes through.
    return Page(list({(span.trace_id, span.span_id): span for span in found.items}.values()), None, found.notices)


def _search(http: HttpSource, service: str, period: Period, limit: int) -> Page[Span]:
    params = {
        "query.service_name": service,
        "query.start_time_min": iso(period.start),
        "query.start_time_max": iso(period.end),
        "query.num_traces": limit,
    }
    reply = http.request("GET", "/api/v3/traces", params=params, accept=(404,))
    if reply.status_code == 404:
        return Page()
    with well_formed(http.name):
        spans = json_spans({"resourceSpans": http.decode(reply)["result"].get("resourceSpans") or []})
    is_full = len({span.trace_id for span in spans}) >= limit
    return Page(spans, None, ["The traces are a sample, so rates are too low; raise max_traces."] if is_full else [])
