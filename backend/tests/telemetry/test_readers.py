import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.domain.errors import BadInputError
from inquest.sources.tables import connect
from inquest.sources.telemetry.metrics import read_metrics
from inquest.sources.telemetry.records import Span, Telemetry
from inquest.sources.telemetry.topology import read_topology
from inquest.sources.telemetry.traces import read_traces

AT = 1_710_338_700
SERIES = {("cart-api", "cpu"): [(AT, 1.5)], ("web", "cpu"): [(AT, 20.0)]}
PROMETHEUS = {
    "status": "success",
    "data": {
        "resultType": "matrix",
        "result": [
            {
                "metric": {"__name__": "cpu", "pod": "cart-api-7d9f8b6c5d-x2k4p"},
                "values": [[AT, "1.5"], [AT + 1, "NaN"]],
            },
            {"metric": {"__name__": "cpu", "job": "web"}, "values": [[AT, "20"]]},
        ],
    },
}
SPANS = [
    Span("0e1", "001", None, "web", "GET /", AT, 250.0),
    Span("0e1", "002", "001", "cart", "load", AT, 100.0, "status error", "node-1"),
]


def otlp(span):
    resource = {"service.name": span.service, "host.name": span.host}
    body = {
        "traceId": span.trace_id,
        "spanId": span.span_id,
        "parentSpanId": span.parent_id or "",
        "name": span.operation,
        "startTimeUnixNano": str(AT * 10**9),
        "endTimeUnixNano": str(AT * 10**9 + int(span.duration_ms) * 10**6),
        "status": {"code": 2, "message": span.error} if span.error else {},
    }
    attributes = [{"key": key, "value": {"stringValue": value}} for key, value in resource.items() if value]
    return {"resourceSpans": [{"resource": {"attributes": attributes}, "scopeSpans": [{"spans": [body]}]}]}


def jaeger(span):
    tags = {"error": bool(span.error), "otel.status_description": span.error}
    body = {
        "traceID": span.trace_id,
        "spanID": span.span_id,
        "operationName": span.operation,
        "references": [{"refType": "CHILD_OF", "spanID": span.parent_id}] if span.parent_id else None,
        "startTime": AT * 10**6,
        "duration": span.duration_ms * 1000,
        "tags": [{"key": key, "value": value} for key, value in tags.items()],
        "processID": "p1",
    }
    process = {"serviceName": span.service, "tags": [{"key": "hostname", "value": span.host}]}
    return {"spans": [body], "processes": {"p1": process}}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "export"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return save


def points_in(path):
    telemetry = Telemetry()
    telemetry.add_series("file", read_metrics(path)[0])
    return {(series.service, series.name): series.points for series in telemetry.series}


@pytest.mark.parametrize(
    "content",
    [
        "time,service,metric,value\n2024-03-13T14:05:00Z,cart-api,cpu,1.5\n2024-03-13T14:05:00Z,web,cpu,20\n",
        "Export\nVALUE;Metric Name;Service;Timestamp\n1,5;cpu;cart-api;13.03.2024 14:05\n20;cpu;web;13.03.2024 14:05\n",
        f"ts,app,cpu\n{AT}000,cart-api,1.5\n{AT}000,web,20\n",
        "Date,Time,service,cpu\n3/13/2024,14:05,cart-api,1.5\n3/13/2024,14:05,web,20\n",
        f"time,cart-api_cpu,web.cpu\n{AT},1.5,20\n{AT + 60},,\n",
        'Time,"cpu{service=""cart-api""}","cpu{job=""web""}"\n45364.586805556,1.5,20\n',
        PROMETHEUS,
    ],
    ids=["long", "spreadsheet", "by-service", "date-and-time", "wide", "selectors", "prometheus"],
)
def test_metrics_in_any_layout(saved, content):
    assert points_in(saved(content)) == SERIES


def test_metrics_in_parquet(tmp_path):
    path = tmp_path / "metrics.parquet"
    rows = f"SELECT to_timestamp({AT}) AS time, * FROM (VALUES ('cart-api', 1.5), ('web', 20)) AS t(service, cpu)"
    with connect("Asia/Tokyo") as connection:
        connection.execute(f"COPY ({rows}) TO '{path}' (FORMAT parquet)")
    assert points_in(path) == SERIES


@pytest.mark.parametrize(
    "content",
    [
        "trace_id,span_id,parent_id,service,operation,start,duration_ms,status,host\n"
        "0e1,001,,web,GET /,2024-03-13T14:05:00Z,250,ok,\n0e1,002,001,cart,load,2024-03-13T14:05:00Z,100,error,node-1",
        "TraceID;SpanID;ParentSpanID;ServiceName;Name;StartTime;Duration;Status;Node\n"
        f"0e1;001;root;web;GET /;{AT}000000;250000;;\n0e1;002;001;cart;load;{AT}000000;100000;error;node-1",
        "\n".join(json.dumps(otlp(span)) for span in SPANS),
        {"data": [jaeger(span) for span in SPANS]},
    ],
    ids=["csv", "microseconds", "otlp", "jaeger"],
)
def test_traces_in_any_format(saved, content):
    assert read_traces(saved(content))[0] == SPANS


@pytest.mark.parametrize(
    "content",
    [
        "caller,callee\nweb,cart\n",
        "Source;Target\nweb;cart\n",
        ",web,cart\nweb,0,1.0\ncart,0.0,0\n",
        {"web": ["cart"], "cart": []},
        {"data": [{"parent": "web", "child": "cart", "callCount": 3}]},
        [["web", "cart"]],
    ],
)
def test_a_call_graph_in_any_format(saved, content):
    assert read_topology(saved(content)).calls == {("web", "cart")}


def test_a_service_is_the_same_in_any_letter_case(saved):
    telemetry = Telemetry()
    telemetry.add_series("file", read_metrics(saved(PROMETHEUS))[0])
    telemetry.add_topology(read_topology(saved("caller,callee\nWEB,Cart-API\n")))
    assert telemetry.topology.calls == {("web", "cart-api")}


def test_a_topology_says_what_runs_where(saved):
    assert read_topology(saved("service,host\nweb,node-1\n")).placements == {("web", "node-1")}


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_metrics, "service,cpu\nweb,1\n", "no time column"),
        (read_metrics, "time,cpu\n01/02/2024 10:00,1\n", "day or the month first"),
        (read_metrics, "time,cpu\n1,1\n2,1\n", "give dates or epochs"),
        (read_metrics, f"time,cpu\n{AT},1\n{AT},2\n{AT},high\n", "'high' is not a number"),
        (read_metrics, {"status": "error", "error": "query timed out"}, "query timed out"),
        (read_traces, f"span_id,service,start,duration_ms\n1,web,{AT},1\n", "no trace_id column"),
        (read_traces, '{"data": [', "line 1: not valid JSON"),
        (read_traces, "[" * 100_000, "not valid JSON"),
        (read_topology, "a,b\nweb,cart\n", "caller and callee"),
    ],
    ids=range(9),
)
def test_a_refusal_names_the_cause(saved, read, content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(saved(content))


JUNK = st.sampled_from([None, True, -1, 1e300, "", "x", [], [[]], [None], {}, {"a": 1}])


def damage(document, data):
    if not isinstance(document, dict | list) or not document or data.draw(st.integers(0, 7)) == 7:
        return data.draw(JUNK)
    copy = document.copy()
    key = data.draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = damage(copy[key], data)
    return copy


@pytest.mark.parametrize(
    ("read", "document"), [(read_metrics, PROMETHEUS), (read_traces, otlp(SPANS[1])), (read_traces, jaeger(SPANS[1]))]
)
@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(data=st.data())
def test_a_damaged_document_gives_sound_records_or_one_line(tmp_path_factory, read, document, data):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps([{**document}, damage(document, data)]))
    telemetry = Telemetry()
    try:
        (telemetry.add_series if read is read_metrics else telemetry.add_spans)("file", read(path)[0])
    except BadInputError as error:
        outcome = str(error)
    else:
        outcome = f"{path} covers {telemetry.coverage[0].end}"
    assert outcome.startswith(str(path))
    assert "\n" not in outcome


def test_cells_with_units_are_read_in_the_first_of_them(tmp_path):
    path = tmp_path / "panel.csv"
    path.write_text(f"Time,cart_latency,cart_cpu\n{AT},850 ms,35%\n{AT + 60},1.2 s,\n")
    values = {one.name: [value for _, value in one.points] for one in read_metrics(path)[0]}
    assert values == {"latency": pytest.approx([850, 1200]), "cpu": [35]}


@pytest.mark.parametrize(
    ("tags", "peer"),
    [
        ({"span.kind": "client", "http.url": "https://rates.example.net/v1"}, "rates.example.net"),
        ({"span.kind": "client", "server.address": "stock.prod.svc.cluster.local"}, "stock"),
        ({"span.kind": "server", "server.address": "shop.example.net"}, None),
    ],
)
def test_a_client_span_names_the_host_that_it_called(saved, tags, peer):
    trace = jaeger(SPANS[0])
    trace["spans"][0]["tags"] = [{"key": key, "value": value} for key, value in tags.items()]

    assert read_traces(saved(trace))[0][0].peer == peer
