"""Datadog logs."""

from typing import Any

from inquest.settings.live import DatadogSettings
from inquest.sources.http import HttpSource, Page
from inquest.sources.live.entries import Entry
from inquest.sources.live.log_source import LogSource
from inquest.sources.live.readings import Period, from_iso, milliseconds

_PAGE_SIZE = 1_000


class Datadog(LogSource[DatadogSettings]):
    def only_errors(self) -> str:
        return f"({self.query}) status:(error OR critical OR alert OR emergency)"

    def page(self, http: HttpSource, query: str, period: Period, cursor: str | None, wanted: int) -> Page[Entry]:
        body = {
            "filter": {
                "query": query,
                "from": str(milliseconds(period.start)),
                "to": str(milliseconds(period.end) - 1),
            },
            "sort": "timestamp",
            "page": {"limit": min(_PAGE_SIZE, wanted), **({"cursor": cursor} if cursor else {})},
        }
        reply = http.post("/api/v2/logs/events/search", body)
        meta = reply.get("meta") or {}
        notices = [str(warning.get("detail") or warning.get("title")) for warning in meta.get("warnings") or []]
        if meta.get("status") == "timeout":
            notices.append("The search timed out, so records are missing.")
        entries = [_entry(event["attributes"]) for event in reply["data"]]
        return Page(entries, (meta.get("page") or {}).get("after"), notices)


def _entry(event: dict[str, Any]) -> Entry:
    tags = dict(tag.split(":", 1) for tag in event.get("tags") or [] if ":" in tag)
    fields = {"host": event.get("host"), "release": tags.get("version"), **(event.get("attributes") or {})}
    return Entry(
        from_iso(event["timestamp"]), event.get("message") or "", event.get("service"), event.get("status"), fields
    )
