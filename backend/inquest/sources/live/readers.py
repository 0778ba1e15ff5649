"""Which adapters a project's settings call for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from inquest.domain.errors import SourceError
from inquest.domain.incident import Gap
from inquest.domain.logs import LogRecord
from inquest.settings.live import LiveSources
from inquest.sources.http import Page
from inquest.sources.live import dynatrace, jaeger, kubernetes, prometheus, sentry
from inquest.sources.live.datadog import Datadog
from inquest.sources.live.elasticsearch import Elasticsearch
from inquest.sources.live.log_source import LogSource
from inquest.sources.live.loki import Loki
from inquest.sources.live.readings import Period, Reading, Readings
from inquest.sources.live.signoz import SigNoz
from inquest.sources.telemetry.records import MetricSeries, Span

Item = TypeVar("Item")


@dataclass
class Reader(Generic[Item]):
    """One query of one source."""

    source: str
    how_to_see: str
    fetch: Callable[[], Page[Item]]

    def read(self) -> Readings[Item]:
        try:
            found = self.fetch()
        except SourceError as error:
            return Readings(gaps=[Gap(what=f"{self.source} failed", why=str(error))])
        gaps = [Gap(what=f"{self.source} was read in part", why=f"{self.source}: {text}") for text in found.notices]
        if not found.items:
            why = f"Nothing matched in {self.how_to_see}; check the query and the time."
            return Readings(gaps=[*gaps, Gap(what=f"{self.source} was empty", why=why)])
        return Readings([Reading(self.source, self.how_to_see, found.items)], gaps)


def log_services(sources: LiveSources) -> list[LogSource[Any]]:
    """Those that take a query in a language of their own."""
    adapters: list[tuple[str, type[LogSource[Any]], Any]] = [
        ("Loki", Loki, sources.loki),
        ("Elasticsearch", Elasticsearch, sources.elasticsearch),
        ("OpenSearch", Elasticsearch, sources.opensearch),
        ("SigNoz", SigNoz, sources.signoz),
        ("Datadog", Datadog, sources.datadog),
        ("Dynatrace", dynatrace.Dynatrace, sources.dynatrace),
    ]
    services = [adapter(name, settings, settings.query) for name, adapter, settings in adapters if settings]
    if sources.dynatrace and sources.dynatrace.security_events:
        services += [
            dynatrace.Dynatrace(name, sources.dynatrace, query) for name, query in dynatrace.SECURITY_QUERIES.items()
        ]
    return services


def log_readers(sources: LiveSources, period: Period, has_files: bool = False) -> list[Reader[LogRecord]]:
    limit = sources.max_records
    readers = [
        Reader(service.name, service.describe(period), partial(service.read, period, limit))
        for service in log_services(sources)
    ]
    # Beside a log service or files, the pods' own logs would count every line twice.
    if (cluster := sources.kubernetes) and not readers and not has_files:
        how_to_see = f"Kubernetes at {cluster.url}: the logs of the pods in {', '.join(cluster.namespaces)} {period}"
        readers.append(Reader("Kubernetes", how_to_see, partial(kubernetes.read_logs, cluster, period, limit)))
    if sources.sentry:
        fetch = partial(sentry.read_events, sources.sentry, period, limit)
        readers.append(Reader("Sentry", sentry.describe(sources.sentry, period), fetch))
    return readers


def metric_readers(sources: LiveSources, period: Period) -> list[Reader[MetricSeries]]:
    if (settings := sources.prometheus) is None:
        return []
    fetch = partial(prometheus.read_series, settings, period)
    return [Reader("Prometheus", f"Prometheus at {settings.url} {period}", fetch)]


def trace_readers(sources: LiveSources, period: Period) -> list[Reader[Span]]:
    if (settings := sources.jaeger) is None:
        return []
    how_to_see = f"Jaeger at {settings.url}: the traces of {', '.join(settings.services) or 'all services'} {period}"
    return [Reader("Jaeger", how_to_see, partial(jaeger.read_spans, settings, period, sources.max_traces))]


def topology_readers(sources: LiveSources, period: Period) -> list[Reader[tuple[str, str]]]:
    if (settings := sources.dynatrace) is None or not settings.topology:
        return []
    how_to_see = f"Dynatrace at {settings.url}: {dynatrace.TOPOLOGY_QUERY} {period}"
    return [Reader("Dynatrace topology", how_to_see, partial(dynatrace.read_calls, settings, period))]
