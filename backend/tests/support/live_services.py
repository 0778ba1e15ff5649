"""Fakes of the services that cannot run here. Each enforces its documented credentials, paging and time units."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from inquest.domain.incident import Incident
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.tools.workspace import Workspace
from tests.support.http import FakeServer, Reply

TOKEN = "live-token-0123456789"
APPLICATION_KEY = "application-key-0123456789"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def workspace_with(sources, description="Checkout fails", since=None, **project):
    return Workspace(Config(), Project(sources=sources, **project), Incident(description=description, since=since))


@dataclass
class Line:
    time: datetime
    text: str
    level: str = "info"
    service: str = "checkout"

    @property
    def ns(self):
        return (self.time - EPOCH) // timedelta(microseconds=1) * 1000

    @property
    def iso(self):
        return self.time.isoformat().replace("+00:00", "Z")


def _ns(text):
    return Line(datetime.fromisoformat(text), "").ns


class Service(FakeServer):
    credentials = (("Authorization", f"Bearer {TOKEN}"),)
    settings = ()

    def __init__(self, lines=()):
        super().__init__()
        self.lines = sorted(lines, key=lambda line: line.time)
        self.failure = None

    def table(self, **more):
        """Its table in inquest.toml."""
        return {"url": self.url, "token_env": "LIVE_TOKEN", **dict(self.settings), **more}

    def answer(self, request):
        if self.failure == "hang":
            self.closing.wait()
        if self.failure == "401" or any(request.headers[name] != value for name, value in self.credentials):
            return Reply({"error": "unauthorized"}, 401)
        return {
            "429": lambda: Reply("too many outstanding requests", 429, {"Retry-After": 0}),
            "not json": lambda: Reply("<html>Sign in</html>"),
            "wrong shape": lambda: Reply({"data": 7, "services": 7, "hits": None}),
        }.get(self.failure, lambda: self.serve(request))()

    def between(self, start_ns, end_ns, only_errors=False):
        lines = [line for line in self.lines if start_ns <= line.ns < end_ns]
        return [line for line in lines if line.level == "error" or not only_errors]


class Loki(Service):
    credentials = (*Service.credentials, ("X-Scope-OrgID", "shop"))
    settings = (("headers", {"X-Scope-OrgID": "shop"}),)

    def serve(self, request):
        query = request.query
        limit = int(query.get("limit", 100))
        if request.path != "/loki/api/v1/query_range" or limit > 5000 or '".*"' in query["query"]:
            return Reply("bad request", 400)
        start, end = (int(query[key]) * (10**9 if len(query[key]) <= 10 else 1) for key in ("start", "end"))
        lines = self.between(start, end, "|~" in query["query"])
        streams = {}
        for line in (lines if query.get("direction") == "forward" else lines[::-1])[:limit]:
            streams.setdefault((line.service, line.level), []).append([str(line.ns), line.text])
        result = [{"stream": {"service_name": s, "level": level}, "values": v} for (s, level), v in streams.items()]
        return Reply({"status": "success", "data": {"resultType": "streams", "result": result}})


class Elasticsearch(Service):
    credentials = (("Authorization", f"ApiKey {TOKEN}"),)

    def serve(self, request):
        body = request.json
        if request.path != "/logs-*/_search" or body.get("from", 0) + body["size"] > 10_000:
            return Reply({"error": {"type": "illegal_argument_exception"}, "status": 400}, 400)
        times, text = body["query"]["bool"]["filter"]
        times = times["range"]["@timestamp"]
        lines = self.between(_ns(times["gte"]), _ns(times["lt"]), "error" in text["query_string"]["query"])
        numbers = {id(line): number for number, line in enumerate(self.lines)}
        hits = [
            {
                "_source": {
                    "@timestamp": line.iso,
                    "message": line.text,
                    "log.level": line.level,
                    "service": {"name": line.service},
                },
                "sort": [line.ns // 10**6, numbers[id(line)]][: len(body["sort"])],
            }
            for line in lines
        ]
        hits = [hit for hit in hits if hit["sort"] > body.get("search_after", [])][: body["size"]]
        return Reply({"timed_out": False, "_shards": {"failed": 0}, "hits": {"hits": hits}})


class Datadog(Service):
    credentials = (("DD-API-KEY", TOKEN), ("DD-APPLICATION-KEY", APPLICATION_KEY))

    def serve(self, request):
        wanted, page = request.json["filter"], request.json.get("page", {})
        limit, offset = page.get("limit", 10), int(page.get("cursor", "c0")[1:])
        if request.path != "/api/v2/logs/events/search" or limit > 1000 or not isinstance(wanted["from"], str):
            return Reply({"errors": ["bad request"]}, 400)
        lines = self.between(int(wanted["from"]) * 10**6, (int(wanted["to"]) + 1) * 10**6, "status:" in wanted["query"])
        lines = lines if request.json["sort"] == "timestamp" else lines[::-1]
        data = [
            {"attributes": {"timestamp": line.iso, "status": line.level, "service": line.service, "message": line.text}}
            for line in lines[offset : offset + limit]
        ]
        more = {"page": {"after": f"c{offset + limit}"}} if offset + limit < len(lines) else {}
        return Reply({"data": data, "meta": {"status": "done", **more}})


class SigNoz(Service):
    credentials = (("SIGNOZ-API-KEY", TOKEN),)

    def serve(self, request):
        body = request.json
        spec = body["compositeQuery"]["queries"][0]["spec"]
        if (request.path, body["requestType"]) != ("/api/v5/query_range", "raw") or spec["limit"] > 10_000:
            return Reply({"status": "error", "error": {"code": "invalid_input"}}, 400)
        lines = self.between(body["start"] * 10**6, body["end"] * 10**6, "severity" in spec["filter"]["expression"])
        rows = [
            {
                "timestamp": line.iso,
                "data": {
                    "body": line.text,
                    "severity_text": line.level.upper(),
                    "attributes_string": None,
                    "resources_string": {"service.name": line.service},
                },
            }
            for line in lines[spec["offset"] :][: spec["limit"]]
        ]
        return Reply({"status": "success", "data": {"data": {"results": [{"rows": rows or None}]}}})


class Dynatrace(Service):
    """Every query must be polled for."""

    tables = ()
    """What queries other than `fetch logs` give, by their first words."""

    def serve(self, request):
        if request.path == "/platform/storage/query/v1/query:execute":
            if "defaultScanLimitGbytes" not in request.json:
                return Reply({"error": {"code": 400, "message": "unbounded scan"}}, 400)
            return Reply({"state": "RUNNING", "requestToken": f"a+/{request.body.hex()}=="}, 202)
        body = json.loads(bytes.fromhex(request.query["request-token"].removeprefix("a+/").removesuffix("==")))
        start, end = _ns(body["defaultTimeframeStart"]), _ns(body["defaultTimeframeEnd"])
        records = [
            {"timestamp": line.iso, "content": line.text, "loglevel": line.level.upper(), "service.name": line.service}
            for line in self.between(start, end, "ERROR" in body["query"])
        ]
        if not body["query"].startswith("fetch logs"):
            rows = [row for words, rows in self.tables if body["query"].startswith(words) for row in rows]
            records = [row for row in rows if "timestamp" not in row or start <= _ns(row["timestamp"]) < end]
        return Reply({"state": "SUCCEEDED", "result": {"records": [*records[: body["maxResultRecords"]], None]}})


class Jaeger(Service):
    """Each line is a trace of one span."""

    def serve(self, request):
        if request.path == "/api/v3/services":
            return Reply({"services": sorted({line.service for line in self.lines} | {"jaeger-query", "idle"})})
        query = request.query
        lines = self.between(_ns(query["query.start_time_min"]), _ns(query["query.start_time_max"]))
        spans = [
            {
                "traceId": f"{line.ns:032x}",
                "spanId": f"{line.ns:016x}",
                "name": line.text,
                "startTimeUnixNano": str(line.ns),
                "endTimeUnixNano": str(line.ns + 43_000_000),
                "status": {"code": 2} if line.level == "error" else {},
            }
            for line in lines
            if line.service == query["query.service_name"]
        ][: int(query.get("query.num_traces", 100))]
        if not spans:
            return Reply({"error": {"httpCode": 404, "message": "No traces found"}}, 404)
        resource = {"attributes": [{"key": "service.name", "value": {"stringValue": query["query.service_name"]}}]}
        return Reply({"result": {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}})


class Sentry(Service):
    """Each line is an event of one issue."""

    settings = (("organization", "shop"),)
    entries = ()

    def serve(self, request):
        query, issues = request.query, "/api/0/organizations/shop/issues/"
        if request.path == f"{issues}41/events/oldest/":
            return Reply(self._event(self.lines[0], is_full=True))
        lines = self.between(_ns(query["start"]), _ns(query["end"]))[::-1]
        items = {
            issues: [{"id": "41", "project": {"slug": "checkout"}}] if lines else [],
            f"{issues}41/events/": [self._event(line, query.get("full") == "true") for line in lines],
        }[request.path]
        offset = int(query.get("cursor", "0:0:0").split(":")[1])
        more = str(offset + 100 < len(items)).lower()
        link = f'<{self.url}>; rel="next"; results="{more}"; cursor="0:{offset + 100}:0"'
        return Reply(items[offset : offset + 100], headers={"Link": link})

    def _event(self, line, is_full):
        tags = [{"key": "level", "value": line.level}, {"key": "release", "value": "checkout@2.41.0"}]
        event = {"title": line.text, "message": "", "platform": "python", "dateCreated": line.iso, "tags": tags}
        return {**event, "entries": self.entries} if is_full else event
