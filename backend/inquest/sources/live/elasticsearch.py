"""Elasticsearch and OpenSearch."""

import json
from typing import Any
from urllib.parse import quote

from inquest.settings.live import ElasticsearchSettings
from inquest.sources.http import HttpSource, Page
from inquest.sources.live.entries import Entry
from inquest.sources.live.log_source import LogSource
from inquest.sources.live.readings import Period, from_nanoseconds, iso

_PAGE_SIZE = 2_000


class Elasticsearch(LogSource[ElasticsearchSettings]):
    def only_errors(self) -> str:
        return f"({self.query}) AND (error OR ERROR OR exception OR fatal OR FATAL OR critical OR CRITICAL)"

    def describe(self, period: Period) -> str:
        return f"{super().describe(period)} in {self.settings.index}"

    def page(self, http: HttpSource, query: str, period: Period, cursor: Any, wanted: int) -> Page[Entry]:
        size, time_field = min(_PAGE_SIZE, wanted), self.settings.time_field
        times = {"gte": iso(period.start), "lt": iso(period.end), "format": "strict_date_optional_time"}
        # `numeric_type` gives milliseconds for date and date_nanos alike; `unmapped_type` spares an index without it.
        by_time = {"order": "asc", "numeric_type": "date", "unmapped_type": "date"}
        body = {
            "query": {"bool": {"filter": [{"range": {time_field: times}}, {"query_string": {"query": query}}]}},
            "sort": [{time_field: by_time}, "_doc"],
            "size": size,
            "track_total_hits": False,
            **({"search_after": cursor} if cursor else {}),
        }
        reply = http.post(f"/{quote(self.settings.index, safe='*,:')}/_search", body)
        hits = reply["hits"]["hits"]
        notices = ["The search timed out, so records are missing."] if reply.get("timed_out") else []
        if failed := reply.get("_shards", {}).get("failed"):
            notices.append(f"{failed} of its shards failed, so records are missing.")
        return Page([_entry(hit) for hit in hits], hits[-1]["sort"] if len(hits) == size else None, notices)


def _entry(hit: dict[str, Any]) -> Entry:
    return Entry(from_nanoseconds(hit["sort"][0] * 1_000_000), json.dumps(hit["_source"], ensure_ascii=False))
