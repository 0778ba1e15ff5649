"""SigNoz logs."""

from typing import Any

from inquest.settings.live import SigNozSettings
from inquest.sources.http import HttpSource, Page
from inquest.sources.live.entries import Entry
from inquest.sources.live.log_source import LogSource
from inquest.sources.live.readings import Period, from_iso, milliseconds

_PAGE_SIZE = 2_000
_ATTRIBUTES = ("resources_string", "attributes_string", "attributes_number", "attributes_bool")
_ERROR_SEVERITY = 17


class SigNoz(LogSource[SigNozSettings]):
    def only_errors(self) -> str:
        errors = f"severity_number >= {_ERROR_SEVERITY}"
        return f"({self.query}) AND {errors}" if self.query else errors

    def page(self, http: HttpSource, query: str, period: Period, cursor: int | None, wanted: int) -> Page[Entry]:
        limit, offset = min(_PAGE_SIZE, wanted), cursor or 0
        spec = {
            "name": "A",
            "signal": "logs",
            "filter": {"expression": query},
            "order": [{"key": {"name": name}, "direction": "asc"} for name in ("timestamp", "id")],
            "limit": limit,
            "offset": offset,
        }
        body = {
            "schemaVersion": "v1",
            "start": milliseconds(period.start),
            "end": milliseconds(period.end),
            "requestType": "raw",
            "compositeQuery": {"queries": [{"type": "builder_query", "spec": spec}]},
        }
        answer = http.post("/api/v5/query_range", body)["data"]
        rows = [row for result in answer["data"]["results"] or [] for row in result.get("rows") or []]
        notices = [str(warning.get("message", warning))] if (warning := answer.get("warning")) else []
        return Page([_entry(row) for row in rows], offset + limit if len(rows) == limit else None, notices)


def _entry(row: dict[str, Any]) -> Entry:
    data = row["data"]
    fields = {key: value for group in _ATTRIBUTES for key, value in (data.get(group) or {}).items()}
    fields["trace_id"] = data.get("trace_id")
    return Entry(
        from_iso(row["timestamp"]), data["body"], fields.get("service.name"), data.get("severity_text"), fields
    )
