"""Prometheus, and whatever serves its query API."""

import math
import re
from dataclasses import replace
from typing import Any

from inquest.domain.errors import SourceError
from inquest.settings.live import PrometheusSettings
from inquest.sources.http import HttpSource, Page, collect_each, well_formed
from inquest.sources.live.readings import Period, connect
from inquest.sources.telemetry.records import SERVICE_LABELS, MetricSeries, series_from_labels

_POINTS = 360
_MIN_STEP_SECONDS = 15
_MIN_RATE_SECONDS = 120
"""A rate needs two samples, and a minute between scrapes is Prometheus's default."""
_MAX_QUERIES = 60
_MAX_SERIES = 500
_STATUS_LABELS = ("code", "status", "status_code", "http_status_code", "http_response_status_code")

# In the order in which they are worth a query.
_TELLING = [
    re.compile(pattern)
    for pattern in (
        r"^up$|error|fail|timeout|restarts|oom",
        r"(request|response|call|handling|rpc|http).*(_total|_sum)$|latency|duration.*_sum$",
        r"cpu_(usage_)?seconds_total$|cpu_cfs_throttled_seconds|memory_working_set|resident_memory|open_fds",
        r"queue|backlog|pool|connections|_lag|in_flight|inflight|filesystem_avail",
    )
]
_NOISE = re.compile(
    r"^(go|prometheus|promhttp|scrape|net_conntrack|alertmanager|apiserver|etcd|workqueue|rest_client)_"
    r"|_(bucket|created|info|count)$|_size_bytes_sum$"
)


def read_series(settings: PrometheusSettings, period: Period) -> Page[MetricSeries]:
    """The configured queries, or else the metrics that look like requests, errors and resources."""
    with connect("Prometheus", settings) as http:
        queries = settings.queries or _discover(http, settings, period)
        found = collect_each(lambda name: _query(http, queries[name], period, name), list(queries)[:_MAX_QUERIES])
    if len(queries) > _MAX_QUERIES:
        found.notices.append(f"Only {_MAX_QUERIES} of {len(queries)} metrics were read; list fewer in queries.")
    return found


def run_query(settings: PrometheusSettings, query: str, period: Period) -> Page[MetricSeries]:
    with connect("Prometheus", settings) as http:
        answer = _query(http, query, period, "")
    if answer.notices and not answer.items:
        raise SourceError(answer.notices[0])
    return answer


def step_seconds(period: Period) -> int:
    return max(_MIN_STEP_SECONDS, math.ceil((period.end - period.start).total_seconds() / _POINTS))


def _discover(http: HttpSource, settings: PrometheusSettings, period: Period) -> dict[str, str]:
    match = f"{{{settings.selector}}}" if settings.selector else None
    with well_formed(http.name):
        names = http.get("/api/v1/label/__name__/values", {**_times(period), "match[]": match})["data"]
        labels = http.get("/api/v1/labels", {**_times(period), "match[]": match})["data"]
        grouping = [label for label in SERVICE_LABELS if label in labels]
        candidates = [name for name in names if re.fullmatch(r"[\w:]+", name, re.ASCII) and not _NOISE.search(name)]
    queries: dict[str, str] = {}
    for pattern in _TELLING:
        for name in filter(pattern.search, candidates):
            queries |= _queries_for(name, settings.selector, grouping, max(_MIN_RATE_SECONDS, 2 * step_seconds(period)))
    return queries


def _queries_for(name: str, selector: str, grouping: list[str], seconds: int) -> dict[str, str]:
    by = f"by ({', '.join(['instance'] if name.startswith('node_') else grouping)})"

    def select(metric: str, matcher: str = "") -> str:
        matchers = ",".join(filter(None, [selector, matcher]))
        return f"{metric}{{{matchers}}}" if matchers else metric

    def rate(metric: str) -> str:
        return f"sum {by} (rate({select(metric)}[{seconds}s]))"

    def server_errors(metric: str) -> str:
        rates = (f"""rate({select(metric, label + '=~"5.."')}[{seconds}s])""" for label in _STATUS_LABELS)
        # A counter of errors often exists only from the first error on; the zeros give it a baseline.
        return f"sum {by} ({' or '.join(rates)}) or 0 * {rate(metric)}"

    if name.endswith("_sum"):
        stem = name.removesuffix("_sum")
        queries, counter = {stem: f"{rate(name)} / {rate(stem + '_count')}"}, f"{stem}_count"
        stem = re.sub(r"_(duration|latency).*", "", stem)
    elif name.endswith("_total"):
        stem, counter = name.removesuffix("_total"), name
        queries = {f"{stem}_rate": rate(name)}
    else:
        return {name: f"{'avg' if name == 'up' else 'max'} {by} ({select(name)})"}
    return queries | ({f"{stem}_5xx_error_rate": server_errors(counter)} if "http" in name else {})


def _query(http: HttpSource, query: str, period: Period, metric: str) -> Page[MetricSeries]:
    params = {"query": query, **_times(period), "step": step_seconds(period)}
    # One wrong query must not cost the others.
    reply = http.request("GET", "/api/v1/query_range", params=params, accept=(400, 422))
    with well_formed(http.name):
        answer = http.decode(reply)
        if answer["status"] != "success":
            return Page(notices=[f"Prometheus refused {query} ({answer['error']}); mend the query."])
        results = answer["data"]["result"]
        series = [_series(result, query, metric) for result in results[:_MAX_SERIES]]
        notices = [f"{query}: {warning}" for warning in answer.get("warnings", [])]
    if len(results) > _MAX_SERIES:
        notices.append(f"Only {_MAX_SERIES} of {len(results):,} series of {query} were read; aggregate them.")
    return Page([one for one in series if one.points], None, notices)


def _series(result: dict[str, Any], query: str, metric: str) -> MetricSeries:
    points = [(float(time), float(value)) for time, value in result.get("values", [])]
    labels = {name: value for name, value in result["metric"].items() if name != "__name__" or not metric}
    series = series_from_labels(labels, [point for point in points if math.isfinite(point[1])], metric)
    return replace(series, query=query)


def _times(period: Period) -> dict[str, float]:
    return {"start": period.start.timestamp(), "end": period.end.timestamp()}
