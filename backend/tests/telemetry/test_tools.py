import csv
from dataclasses import astuple

import pytest

from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Incident, Window
from inquest.domain.telemetry import TelemetrySurvey
from inquest.settings.config import load_config
from inquest.settings.project import Project
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace
from tests.support.investigating import investigate
from tests.support.shop import SINCE, Shop

SLOW = Incident(description="web is slow", since=SINCE)


def export(shop, folder):
    spans = [astuple(span)[:8] for span in shop.spans()]
    samples = [(time, one.service, one.name, value) for one in shop.series() for time, value in one.points]
    tables = {
        "traces": ["trace_id span_id parent_id service operation start duration_ms status".split(), *spans],
        "metrics": [("time", "service", "metric", "value"), *samples],
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return {name: [folder / f"{name}.csv"] for name in tables}


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    sources = export(Shop(slow={"stock": 200}), folder)
    (folder / "broken.csv").write_text("cpu,memory\n1,2\n")
    sources["metrics"].append(folder / "broken.csv")
    with Workspace(load_config(), Project(**sources), SLOW, Window(since=SINCE)) as workspace:
        yield lambda tool, **arguments: Registry(workspace).call(ToolCall(tool=tool, arguments=arguments), "R1")


def test_every_quote_is_a_line_of_the_receipt(call):
    answer = call("rank_services")
    survey = TelemetrySurvey.model_validate(answer.data)
    assert survey.ranking[0].service == "stock"
    quotes = {survey.symptom_quote, *(quote for ranked in survey.ranking for quote in ranked.quotes)}
    assert quotes <= set(answer.receipt.output.splitlines())


def test_an_unreadable_file_is_a_gap_that_names_the_cause(call):
    [gap] = call("rank_services").gaps
    assert "broken.csv has no time column" in gap.why


def test_metrics_are_filtered_and_paged(call):
    heading, line = call("query_metrics", metric="LATENCY", limit=1).receipt.output.splitlines()
    assert heading == "Series 1 to 1 of 6 that match"
    assert line.startswith("stock latency_ms: 40 samples from 2024-03-13 14:00:00 UTC")


def test_no_match_lists_what_there_is(call):
    receipt = call("query_metrics", service="billing").receipt
    assert receipt.status == "empty"
    assert "Services: ads, cart, index, search, stock, web" in receipt.output


def test_spans_are_found_by_duration_and_by_trace(call):
    assert (
        call("search_traces", service="stock", min_duration_ms=100).receipt.summary == "Spans 1 to 20 of 60 that match"
    )
    assert call("search_traces", failed=True).receipt.status == "empty"
    _, root, *others = call("search_traces", trace_id="t0200").receipt.output.splitlines()
    assert "parent none" in root
    assert len(others) == 10


def test_an_investigation_names_the_service(tmp_path):
    report = investigate(SLOW, **export(Shop(slow={"stock": 200}), tmp_path))
    assert (report.outcome, report.root_cause.service) == ("root_cause", "stock")


def test_an_investigation_of_a_false_alarm_finds_no_fault(tmp_path):
    assert investigate(SLOW, **export(Shop(), tmp_path)).outcome == "no_fault"
