"""Prometheus metrics and the access log."""

import logging
import time
from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inquest.domain.errors import BadInputError
from inquest.domain.incident import Status
from inquest.service import history
from inquest.service.context import Context
from inquest.service.watching import Broadcaster

logger = logging.getLogger(__name__)


class _StoreCollector(Collector):
    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[GaugeMetricFamily]:
        counts = history.count_by_status(self._context)
        investigations = GaugeMetricFamily("inquest_investigations", "Investigations in the store.", labels=["status"])
        for status in get_args(Status):
            investigations.add_metric([status], counts.get(status, 0))
        yield investigations


def build_registry(context: Context, broadcaster: Broadcaster | None = None) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_StoreCollector(context))
    if broadcaster:
        Gauge("inquest_watchers", "Open event streams.", registry=registry).set_function(lambda: broadcaster.watchers)
    return registry


def serve_worker_metrics(context: Context, port: int) -> None:
    try:
        start_http_server(port, "127.0.0.1", build_registry(context))
    except OSError as error:
        raise BadInputError(f"Cannot listen on port {port} ({error.strerror}); choose another.") from error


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
