"""The adapters of services that cannot run here, against fakes of their documented contracts."""

from datetime import UTC, datetime, timedelta

import pytest

from inquest.domain.evidence import ToolCall
from inquest.tools.live import live_logs, live_period, live_topology, live_traces
from inquest.tools.registry import Registry
from tests.support import live_services as fakes
from tests.support.http import FakeServer, Reply
from tests.support.live_services import Line, workspace_with

ONSET = datetime(2026, 3, 14, 9, 26, 53, tzinfo=UTC)
TRACEBACK = (
    "Traceback (most recent call last):\n"
    '  File "/srv/checkout/pricing.py", line 58, in order_total\n'
    '    rate = RATES[cart["currency"]]\n'
    "KeyError: 'currency'"
)
LOG_SERVICES = {
    "loki": fakes.Loki,
    "elasticsearch": fakes.Elasticsearch,
    "opensearch": fakes.Elasticsearch,
    "signoz": fakes.SigNoz,
    "datadog": fakes.Datadog,
    "dynatrace": fakes.Dynatrace,
}
SERVICES = {**LOG_SERVICES, "sentry": fakes.Sentry, "jaeger": fakes.Jaeger}

pytestmark = pytest.mark.usefixtures("live_tokens")


def read(name, server, table=None, **limits):
    workspace = workspace_with({name: server.table(**table or {}), **limits}, since=ONSET)
    return (live_traces if name == "jaeger" else live_logs)(workspace)


@pytest.mark.parametrize("name", LOG_SERVICES)
def test_a_service_yields_the_records_of_a_file(name):
    lines = [
        Line(ONSET - timedelta(hours=2), "before the baseline"),
        Line(ONSET - timedelta(minutes=30), "order 17 placed", service="orders"),
        Line(ONSET + timedelta(milliseconds=120), f"POST /orders failed\n{TRACEBACK}", "error"),
        Line(ONSET + timedelta(hours=3), "after the window"),
    ]
    with LOG_SERVICES[name](lines) as server:
        found = read(name, server)
    [reading] = found.readings
    assert found.gaps == []
    assert [(record.time, record.level, record.service, record.message.split("\n")[0]) for record in reading.items] == [
        (lines[1].time, "info", "orders", "order 17 placed"),
        (lines[2].time, "error", "checkout", "POST /orders failed"),
    ]
    stack = reading.items[1].stack
    assert (stack.error_type, stack.frames[-1].path, stack.frames[-1].line) == (
        "KeyError",
        "/srv/checkout/pricing.py",
        58,
    )
    assert server.url in reading.how_to_see
    assert "from 2026-03-14T08:26:53Z to 2026-03-14T11:26:54Z" in reading.how_to_see


@pytest.mark.parametrize(
    ("name", "page"), {"loki": 5000, "elasticsearch": 2000, "signoz": 2000, "datadog": 1000}.items()
)
def test_paging_loses_and_repeats_nothing_when_records_share_a_time(name, page):
    lines = [Line(ONSET + timedelta(milliseconds=number // 7), f"order {number}") for number in range(page + 20)]
    with LOG_SERVICES[name](lines) as server:
        found = read(name, server, max_records=100_000)
    assert [record.message for record in found.readings[0].items] == [line.text for line in lines]
    assert found.gaps == []


@pytest.mark.parametrize("name", LOG_SERVICES)
def test_past_the_limit_the_whole_period_and_the_rare_error_are_still_read(name):
    lines = [Line(ONSET + timedelta(seconds=second), "order placed") for second in range(-3600, 7200, 10)]
    lines.append(Line(ONSET + timedelta(minutes=20), "the one failure", "error"))
    with LOG_SERVICES[name](lines) as server:
        found = read(name, server, max_records=120)
    records = found.readings[0].items
    assert len(records) <= 120
    assert records[0].time == lines[0].time
    assert records[-1].time > ONSET + timedelta(minutes=85)
    assert "the one failure" in [record.message for record in records]
    assert "raise max_records" in found.gaps[0].why


@pytest.mark.parametrize("name", [name for name in SERVICES if name != "opensearch"])
@pytest.mark.parametrize(
    ("failure", "why"),
    [
        ("401", "refused the credentials (HTTP 401"),
        ("429", "is limiting requests (HTTP 429"),
        ("hang", "did not answer within 0.05 s"),
        ("not json", "sent a malformed reply"),
        ("wrong shape", "sent a malformed reply"),
        (None, "Nothing matched"),
    ],
)
def test_each_failure_is_a_named_gap(name, failure, why):
    with SERVICES[name]() as server:
        server.failure = failure
        found = read(name, server, {"timeout": 0.05} if failure == "hang" else {})
    [gap] = found.gaps
    assert found.readings == []
    assert name in gap.what.lower()
    assert why in gap.why


def test_one_failed_source_does_not_cost_the_others(monkeypatch):
    monkeypatch.delenv("DD_APP_KEY")
    with fakes.Loki([Line(ONSET, "order placed")]) as loki, fakes.Datadog() as datadog:
        found = live_logs(workspace_with({"loki": loki.table(), "datadog": datadog.table()}, since=ONSET))
    assert [reading.source for reading in found.readings] == ["Loki"]
    assert "DD_APP_KEY is not set" in found.gaps[0].why


@pytest.mark.parametrize(
    ("name", "reply", "notice"),
    [
        ("elasticsearch", {"timed_out": True, "hits": {"hits": []}}, "timed out"),
        ("elasticsearch", {"_shards": {"failed": 2}, "hits": {"hits": []}}, "2 of its shards failed"),
        ("datadog", {"data": [], "meta": {"status": "timeout"}}, "timed out"),
        ("datadog", {"data": [], "meta": {"warnings": [{"detail": "unknown index"}]}}, "unknown index"),
        ("signoz", {"data": {"data": {"results": None}, "warning": {"message": "ambiguous key"}}}, "ambiguous key"),
        (
            "dynatrace",
            {"state": "SUCCEEDED", "result": {"records": [], "metadata": {"grail": {"sampled": 1}}}},
            "sample",
        ),
        ("dynatrace", {"state": "RESULT_GONE"}, "RESULT_GONE"),
    ],
)
def test_a_success_that_is_incomplete_says_so(name, reply, notice):
    with FakeServer(lambda _: Reply(reply)) as server:
        found = live_logs(workspace_with({name: {"url": server.url, "token_env": "LIVE_TOKEN"}}))
    assert notice in found.gaps[0].why


def test_a_traceback_shipped_line_by_line_is_one_record():
    texts = ["ERROR POST /orders failed", *TRACEBACK.split("\n"), "order placed"]
    lines = [Line(ONSET + timedelta(microseconds=number * 2), text) for number, text in enumerate(texts)]
    lines.append(Line(ONSET + timedelta(microseconds=3), "another service, in between", service="search"))
    with fakes.Loki(lines) as server:
        records = read("loki", server).readings[0].items
    assert [(record.service, record.stack and record.stack.error_type) for record in records] == [
        ("checkout", "KeyError"),
        ("search", None),
        ("checkout", None),
    ]


def test_sentry_gives_frames_variables_and_the_request():
    frame = {
        "absPath": "/srv/checkout/pricing.py",
        "function": "order_total",
        "lineNo": 58,
        "context": [[57, "def order_total(cart):"], [58, '    rate = RATES[cart["currency"]]']],
        "vars": {"cart": {"id": "'c-1042'", "items": [{"qty": "2"}]}, "db": "<Session 0x7f>"},
    }
    exceptions = [
        {"type": "TimeoutError", "value": "", "stacktrace": None},
        {"type": "KeyError", "value": "'currency'", "stacktrace": {"frames": [{"filename": "api.py"}, frame]}},
    ]
    request = {
        "method": "POST",
        "url": "https://shop.example.com/orders",
        "query": [["source", "a b"]],
        "headers": [["Content-Type", "application/json"], ["Authorization", "[Filtered]"]],
        "data": {"id": "c-1042"},
    }
    with fakes.Sentry(
        Line(ONSET + timedelta(seconds=n), "KeyError: 'currency'", "fatal") for n in range(250)
    ) as server:
        server.entries = [{"type": "exception", "data": {"values": exceptions}}, {"type": "request", "data": request}]
        records = read("sentry", server).readings[0].items
    first = records[0]
    assert (len(records), first.time, first.level, first.service) == (250, ONSET, "critical", "checkout")
    assert (first.stack.error_type, first.stack.causes[0].error_type) == ("KeyError", "TimeoutError")
    assert first.stack.frames[-1].code == 'rate = RATES[cart["currency"]]'
    assert first.stack.frames[-1].variables == {"cart": {"id": "c-1042", "items": [{"qty": 2}]}, "db": "<Session 0x7f>"}
    assert first.fields == {
        "method": "POST",
        "path": "/orders?source=a+b",
        "headers": {"Content-Type": "application/json"},
        "body": {"id": "c-1042"},
        "release": "checkout@2.41.0",
        "issue": "41",
    }


def test_a_flood_in_sentry_does_not_hide_when_it_began():
    with fakes.Sentry(Line(ONSET + timedelta(seconds=n), "KeyError", "error") for n in range(900)) as server:
        found = read("sentry", server)
    assert found.readings[0].items[0].time == ONSET
    assert "Only the last 300 events" in found.gaps[0].why


def test_a_limit_met_at_one_sentry_issue_does_not_cost_those_before_it():
    def answer(request):
        if request.path.endswith("/issues/"):
            return Reply([{"id": "1"}, {"id": "2"}])
        if "/issues/1/" in request.path:
            return Reply([{"title": "KeyError", "dateCreated": ONSET.isoformat()}])
        return Reply("slow down", 429, {"Retry-After": 3600})

    with FakeServer(answer) as server:
        table = {"url": server.url, "token_env": "LIVE_TOKEN", "organization": "shop"}
        found = live_logs(workspace_with({"sentry": table}, since=ONSET))
    assert [record.message for record in found.readings[0].items] == ["KeyError"]
    assert "is limiting requests" in found.gaps[0].why


def test_jaeger_gives_spans():
    lines = [Line(ONSET - timedelta(minutes=5), "GET /cart"), Line(ONSET, "POST /pay", "error", "payment")]
    with fakes.Jaeger(lines) as server:
        spans = read("jaeger", server).readings[0].items
    assert [(span.service, span.start, round(span.duration_ms), bool(span.error)) for span in spans] == [
        ("checkout", lines[0].time.timestamp(), 43, False),
        ("payment", ONSET.timestamp(), 43, True),
    ]


def test_dynatrace_gives_topology_and_audit_events():
    entities = [
        {"id": "S1", "entity.name": "checkout", "calls": {"dt.entity.service": ["S2", "gone"]}},
        {"id": "S2", "entity.name": "payment", "calls": None},
    ]
    audit = {"timestamp": "2026-03-14T09:20:00.000000000Z", "event.type": "DELETE", "resource": "/settings/firewall"}
    with fakes.Dynatrace() as server:
        server.tables = [("fetch dt.entity.service", entities), ("fetch dt.system.events", [audit])]
        workspace = workspace_with({"dynatrace": server.table(security_events=True)}, since=ONSET)
        assert live_topology(workspace).readings[0].items == [("checkout", "payment")]
        [reading] = live_logs(workspace).readings
    assert (reading.source, reading.items[0].message) == ("Dynatrace audit events", "DELETE /settings/firewall")


def test_a_query_of_ones_own_is_cited_cut_and_masked():
    lines = [Line(ONSET + timedelta(seconds=n), f"retry {n} with {fakes.TOKEN}") for n in range(5)]
    with fakes.Loki(lines) as server:
        registry = Registry(workspace_with({"loki": server.table()}, since=ONSET))
        call = ToolCall(tool="query_log_service", arguments={"query": '{app="cart"} |= "retry"', "limit": 2})
        receipt = registry.call(call, "R1").receipt
    assert receipt.output == "The first 2 records from Loki\nretry 0 with [masked]\nretry 1 with [masked]"
    assert '{app="cart"} |= "retry"' in receipt.how_to_see


def test_without_a_start_the_latest_hours_are_read():
    before = datetime.now(UTC)
    period = live_period(workspace_with({}))
    assert period.end > before
    assert period.end - period.start == timedelta(hours=3, seconds=1)
