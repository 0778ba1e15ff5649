"""Dynatrace: DQL on Grail, for logs, security and audit events, and topology."""

import json
import time
from typing import Any

from inquest.domain.errors import SourceError
from inquest.settings.live import DynatraceSettings
from inquest.sources.http import HttpSource, Page, well_formed
from inquest.sources.live.entries import Entry
from inquest.sources.live.log_source import LogSource
from inquest.sources.live.readings import Period, connect, from_iso, iso

SECURITY_QUERIES = {
    "Dynatrace security events": "fetch security.events",
    "Dynatrace audit events": 'fetch dt.system.events | filter event.kind == "AUDIT_EVENT"',
}
TOPOLOGY_QUERY = "fetch dt.entity.service | fields id, entity.name, calls"

_API = "/platform/storage/query/v1/query"
_MAX_ENTITIES = 5_000
_POLL_PAUSE_SECONDS = 0.1
_SERVICE_FIELDS = ("service.name", "k8s.workload.name", "k8s.deployment.name", "k8s.container.name")


class Dynatrace(LogSource[DynatraceSettings]):
    def only_errors(self) -> str:
        return f'{self.query} | filter status == "ERROR"'

    def page(self, http: HttpSource, query: str, period: Period, cursor: None, wanted: int) -> Page[Entry]:
        # Grail does not page. One record more than is wanted shows that there are more.
        rows = _execute(http, self.settings, f"{query} | sort timestamp asc | limit {wanted + 1}", period, wanted + 1)
        return Page([_entry(row) for row in rows.items], None, rows.notices)


def read_calls(settings: DynatraceSettings, period: Period) -> Page[tuple[str, str]]:
    """Which service calls which."""
    with connect("Dynatrace", settings) as http, well_formed(http.name):
        rows = _execute(http, settings, TOPOLOGY_QUERY, period, _MAX_ENTITIES)
        names = {row["id"]: row["entity.name"] for row in rows.items}
        calls = {
            (row["entity.name"], names[callee])
            for row in rows.items
            for callee in (row.get("calls") or {}).get("dt.entity.service", [])
            if callee in names
        }
    return Page(sorted(calls), None, rows.notices)


def _execute(
    http: HttpSource, settings: DynatraceSettings, query: str, period: Period, limit: int
) -> Page[dict[str, Any]]:
    deadline = time.monotonic() + settings.timeout
    patience = int(settings.timeout * 1000 / 2)
    body = {
        "query": query,
        "defaultTimeframeStart": iso(period.start),
        "defaultTimeframeEnd": iso(period.end),
        "requestTimeoutMilliseconds": patience,
        "maxResultRecords": limit,
        "defaultScanLimitGbytes": settings.scan_limit_gigabytes,
    }
    reply = http.post(f"{_API}:execute", body)
    token = reply.get("requestToken")
    while reply["state"] in ("NOT_STARTED", "RUNNING"):
        if time.monotonic() > deadline:
            raise SourceError(
                f"{http.name} did not answer within {settings.timeout:g} s; narrow the query, or raise its timeout."
            )
        time.sleep(_POLL_PAUSE_SECONDS)
        reply = http.get(f"{_API}:poll", {"request-token": token, "request-timeout-milliseconds": patience})
    if reply["state"] != "SUCCEEDED":
        raise SourceError(f"{http.name} ended the query as {reply['state']}; try it in a Dynatrace notebook.")
    grail = (reply["result"].get("metadata") or {}).get("grail") or {}
    notices = [note["message"] for note in grail.get("notifications") or [] if note.get("severity") != "INFO"]
    if grail.get("sampled"):
        notices.append("The records are a sample.")
    return Page([row for row in reply["result"]["records"] if row], None, notices)


def _entry(row: dict[str, Any]) -> Entry:
    fields = {key: value for key, value in row.items() if key not in ("content", "timestamp", "loglevel", "status")}
    service = next((row[name] for name in _SERVICE_FIELDS if row.get(name)), None)
    # An event has no line of its own.
    text = row.get("content") or json.dumps({"message": _headline(row), **fields}, ensure_ascii=False)
    return Entry(from_iso(row["timestamp"]), text, service, row.get("loglevel") or row.get("status"), fields)


def _headline(event: dict[str, Any]) -> str:
    parts = ("event.kind", "event.type", "event.name", "event.description", "event.outcome", "resource")
    return " ".join(str(event[name]) for name in parts if event.get(name))
