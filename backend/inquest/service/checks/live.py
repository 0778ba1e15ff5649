"""Whether each live source and MCP server answers, with the credentials and the query that it is given."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from inquest.domain.errors import SourceError
from inquest.service.doctor import Finding
from inquest.settings.config import Config
from inquest.settings.live import HolmesSettings, KubernetesSettings, LiveSources
from inquest.settings.mcp import McpServer
from inquest.settings.project import Project
from inquest.sources.http import Page
from inquest.sources.live import jaeger, kubernetes, prometheus, sentry
from inquest.sources.live.readers import log_services
from inquest.sources.live.readings import Period, connect

_RECENT = timedelta(minutes=15)

_Probe = Callable[[], Page[Any]]


def check_project(config: Config, project: Project) -> Iterator[Finding]:
    probes = _source_probes(project.sources)
    probes |= {f"MCP server {name}": partial(_mcp_server, name, server) for name, server in project.mcp.items()}
    if not probes:
        yield Finding(name="Live sources", status="off", detail="None is configured.", remedy="See docs/sources.md.")
    with ThreadPoolExecutor(max(1, len(probes))) as threads:
        yield from threads.map(_finding, probes, probes.values())


def _source_probes(sources: LiveSources) -> dict[str, _Probe]:
    now = datetime.now(UTC).replace(microsecond=0)
    period = Period(now - _RECENT, now)
    probes: dict[str, _Probe] = {service.name: partial(service.search, period, 1) for service in log_services(sources)}
    if sources.prometheus:
        probes["Prometheus"] = partial(prometheus.read_series, sources.prometheus, period)
    if sources.kubernetes:
        probes["Kubernetes"] = partial(_kubernetes, sources.kubernetes)
    if sources.jaeger:
        probes["Jaeger"] = partial(_without_notices, partial(jaeger.read_spans, sources.jaeger, period, 1))
    if sources.sentry:
        probes["Sentry"] = partial(_without_notices, partial(sentry.read_events, sources.sentry, period, 1))
    if sources.holmes:
        probes["HolmesGPT"] = partial(_holmes, sources.holmes)
    return probes


def _finding(name: str, probe: _Probe) -> Finding:
    try:
        found = probe()
    except SourceError as error:
        return Finding(name=name, status="failed", detail=str(error))
    if found.notices:
        return Finding(name=name, status="warning", detail=" ".join(found.notices))
    if not found.items:
        detail = f"It answers, but has nothing from the last {_RECENT.seconds // 60} minutes."
        return Finding(name=name, status="warning", detail=detail, remedy="If it should, check its url and query.")
    return Finding(name=name, status="ok", detail="It answers.")


def _without_notices(probe: _Probe) -> Page[Any]:
    """For a probe that asks for one item, and so is always cut short."""
    return Page(probe().items)


def _kubernetes(settings: KubernetesSettings) -> Page[Any]:
    cluster = kubernetes.read_cluster(settings)
    return Page(cluster.pods, None, cluster.notices)


def _holmes(settings: HolmesSettings) -> Page[Any]:
    # A question would cost minutes and money.
    with connect("HolmesGPT", settings.model_copy(update={"timeout": min(settings.timeout, 10)})) as http:
        return Page([http.get("/api/model")])


def _mcp_server(name: str, settings: McpServer) -> Page[Any]:
    from inquest.sources.mcp_client import connect_to_server

    with connect_to_server(name, settings) as connection:
        return connection.allowed_tools()
