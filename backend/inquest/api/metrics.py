"""Prometheus metrics and the access log."""

import logging
import time
from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inquest.api.access import ServerState
from inquest.domain.incident import Status
from inquest.service import history

logger = logging.getLogger(__name__)


class _StoreCollector(Collector):
    def __init__(self, server: ServerState) -> None:
        self._server = server

    def collect(self) -> Iterator[GaugeMetricFamily]:
        counts = history.count_by_status(self._server.context)
        investigations = GaugeMetricFamily("inquest_investigations", "Investigations in the store.", labels=["status"])
        for status in get_args(Status):
            investigations.add_metric([status], counts.get(status, 0))
        yield investigations
        yield GaugeMetricFamily("inquest_watchers", "Open event streams.", self._server.broadcaster.watchers)


def build_registry(server: ServerState) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_StoreCollector(server))
    return registry


class MeasureRequests:
    """Times each request up to its response's start, so that an event stream does not count as slow."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "inquest_http_request_seconds", "Time to answer a request.", ["route", "status"], registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def send_measured(message: Message) -> None:
            if message["type"] == "http.response.start":
                seconds = time.perf_counter() - began
                self._seconds.labels(getattr(scope.get("route"), "name", "other"), message["status"]).observe(seconds)
                # The query is left out: a sign-in's holds a code.
                request = {"method": scope["method"], "path": scope["path"], "status": message["status"]}
                logger.info("Request", extra={**request, "seconds": round(seconds, 4)})
            await send(message)

        await self._app(scope, receive, send_measured)
