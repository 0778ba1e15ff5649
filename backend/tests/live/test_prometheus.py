"""Against a real Prometheus."""

from datetime import UTC, datetime, timedelta

import pytest

from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Incident
from inquest.service.checks.live import check_project
from inquest.tools.live import live_metrics
from inquest.tools.registry import Registry
from tests.support.investigating import investigate
from tests.support.live_services import workspace_with
from tests.support.prometheus import checkout_outage, prometheus

NOW = datetime.now(UTC).replace(microsecond=0)
ONSET = NOW - timedelta(minutes=20)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    # The history runs ahead of the clock, so that it is current however late the tests run.
    history = checkout_outage(NOW - timedelta(minutes=90), ONSET, NOW + timedelta(hours=2))
    with prometheus(tmp_path_factory.mktemp("prometheus"), history) as started:
        yield started


def query(url, text, **times):
    registry = Registry(workspace_with({"prometheus": {"url": url}}, since=ONSET))
    return registry.call(ToolCall(tool="query_prometheus", arguments={"query": text, **times}), "R1").receipt


def test_an_investigation_finds_the_metrics_and_cites_their_query(url):
    incident = Incident(description="Checkout returns errors", since=ONSET)
    report = investigate(incident, sources={"prometheus": {"url": url}})
    assert report.root_cause.service == "checkout"
    how_to_see = report.evidence[0].how_to_see
    assert f"Prometheus at {url}" in how_to_see
    assert 'rate(http_requests_total{code=~"5.."}' in how_to_see


def test_a_wrong_query_does_not_cost_the_others(url):
    queries = {"broken": "rate(", "requests": "sum by (service) (rate(http_requests_total[2m]))", "nan": "0/0"}
    found = live_metrics(workspace_with({"prometheus": {"url": url, "queries": queries}}, since=ONSET))
    series = found.readings[0].items
    assert [(one.service, one.name) for one in series] == [(s, "requests") for s in ("catalogue", "checkout", "search")]
    assert series[0].points[0] == ((ONSET - timedelta(hours=1)).timestamp(), pytest.approx(10, abs=0.1))
    assert "Prometheus refused rate(" in found.gaps[0].why


def test_a_selector_narrows_what_is_discovered(url):
    found = live_metrics(workspace_with({"prometheus": {"url": url, "selector": 'service="search"'}}, since=ONSET))
    assert {series.service for series in found.readings[0].items} == {"search"}


def test_a_query_of_ones_own(url):
    assert "checkout" in query(url, 'rate(http_requests_total{code="500"}[2m])').output
    assert query(url, "no_such_metric").status == "empty"
    assert "parse error" in query(url, "rate(").output
    assert query(url, "http_requests_total", since=NOW - timedelta(days=400)).status != "error"


def test_the_doctor_tells_a_working_source_from_a_wrong_one(url):
    workspace = workspace_with({"prometheus": {"url": url}, "loki": {"url": url}})
    findings = {finding.name: finding for finding in check_project(workspace.config, workspace.project)}
    assert (findings["Prometheus"].status, findings["Loki"].status) == ("ok", "failed")
    assert "HTTP 404" in findings["Loki"].detail
