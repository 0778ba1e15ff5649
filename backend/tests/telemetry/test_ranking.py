from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import pytest

from inquest.analysis.telemetry.survey import survey_telemetry
from inquest.domain.incident import Window
from inquest.domain.logs import LogRecord
from inquest.sources.telemetry.records import MetricSeries, Span, Telemetry
from tests.support.shop import ONSET, SINCE, START, Shop, gauge

SLOW, FAILING = "The web shop is slow", "Errors on web"
HOSTS = {"web": "a", "cart": "a", "search": "c", "index": "c", "ads": "b", "stock": "b"}
views = pytest.mark.parametrize("view", [Shop.traced, Shop.measured])


def survey(telemetry, description=SLOW, since=SINCE, until=None, logs=()):
    return survey_telemetry(telemetry, description, Window(since=since, until=until), lambda period: list(logs))


def line(span, message, level="info", delay_ms=1):
    time = datetime.fromtimestamp(span.start + delay_ms / 1000, UTC)
    fields = {"trace_id": span.trace_id}
    return LogRecord("log", 1, message, time=time, level=level, service=span.service, fields=fields, template=message)


def served(telemetry, service):
    return [span for span in telemetry.spans if (span.service, span.operation) == (service, "serve")]


@views
@pytest.mark.parametrize("origin", ["web", "cart", "stock"])
def test_the_origin_outranks_its_echoes(view, origin):
    for shop, description in ((Shop(slow={origin: 200}), SLOW), (Shop(failing=origin), FAILING)):
        found = survey(view(shop), description)
        assert found.symptom_is_real
        assert found.ranking[0].service == origin
        assert all(echo.score < found.ranking[0].score / 2 for echo in found.ranking[1:])
        assert found.service_map.fault_path[-1] == origin


def test_the_finding_is_concrete():
    assert "stock is out of connections" in survey(Shop(failing="stock").traced(), FAILING).ranking[0].finding


@pytest.mark.parametrize("service", ["cart", "ads"])
def test_a_slow_network_belongs_to_the_service_whose_links_are_all_slow(service):
    [first, *_] = survey(Shop(far=service).traced()).ranking
    assert first.service == service
    assert "in transit" in first.finding


def test_a_slow_link_belongs_to_the_end_that_is_out_of_cpu():
    telemetry = Shop(far="stock").traced()
    telemetry.add_series("cpu", [gauge("cart", "cpu_percent", 10, 96)])
    assert survey(telemetry).ranking[0].service == "cart"


def test_a_database_without_spans_of_its_own_can_be_at_fault():
    telemetry = Telemetry()
    spans = [span for span in Shop(slow={"stock": 200}).spans() if span.service != "stock"]
    telemetry.add_spans("t", [replace(s, peer="postgresql") if s.operation == "call stock" else s for s in spans])
    assert survey(telemetry).ranking[0].service == "postgresql"


def test_work_that_is_cut_short_shows_without_any_error():
    [first, *_] = survey(Shop(giving_up="search").traced(), "Users see empty pages").ranking
    assert first.service == "search"
    assert "ended after 0 of its usual 1 steps" in first.finding


def test_the_first_new_error_in_a_trace_is_the_origin_and_a_chronic_one_is_nothing():
    telemetry = Shop().traced()
    logs = [line(span, "handled") for name in ("web", "stock") for span in served(telemetry, name)]
    logs += [line(span, "no banner", "error") for span in served(telemetry, "ads")]
    logs += [line(span, "no such item", "error") for span in served(telemetry, "stock") if span.start > ONSET]
    logs += [line(span, "cart broke", "error", 60) for span in served(telemetry, "web") if span.start > ONSET]
    ranking = survey(telemetry, "Carts are wrong", logs=sorted(logs, key=lambda record: record.time)).ranking
    assert [ranked.service for ranked in ranking] == ["stock", "web"]
    assert "echo of stock" in ranking[1].finding


def test_a_step_that_is_no_longer_logged_counts_but_a_log_that_ends_does_not():
    telemetry = Shop().traced()
    steps = [line(span, step) for span in served(telemetry, "cart") for step in ("begun", "priced")]
    skipping = [record for record in steps if record.time < SINCE or record.message == "begun"]
    assert "skipped a step" in survey(telemetry, "Carts are wrong", logs=skipping).ranking[0].finding
    assert not survey(telemetry, "Carts are wrong", logs=[record for record in steps if record.time < SINCE]).ranking


def test_a_sick_host_is_told_from_a_sick_service():
    telemetry = Shop(slow={"ads": 150, "stock": 200}, hosts=HOSTS).traced()
    telemetry.add_series("node", [gauge("", "node_cpu_percent", 20, 97, host="b")])
    [first, *_] = survey(telemetry).ranking
    assert first.host == "b"
    assert first.finding.startswith("Host b is sick: 2 of the 2 services on it ail (ads, stock), and its node_cpu")
    assert survey(Shop(slow={"stock": 200}, hosts=HOSTS).traced()).ranking[0].finding.startswith("stock on b:")


def test_a_tenant_that_eats_its_host_is_named_instead_of_the_host():
    telemetry = Shop(slow={"ads": 150, "stock": 200}, hosts=HOSTS).traced()
    telemetry.add_series("pods", [gauge("ads", "cpu_percent", 5, 95, host="b")])
    assert survey(telemetry).ranking[0].finding.startswith("ads on b:")


def test_a_service_that_falls_silent_is_suspect():
    telemetry = Telemetry()
    stock = gauge("stock", "memory_bytes", 5, 5)
    telemetry.add_series("m", [gauge("web", "error_ratio", 0.001, 0.4), replace(stock, points=stock.points[:30])])
    telemetry.topology.calls.add(("web", "stock"))
    assert "stock: it reported no metric after" in survey(telemetry, FAILING).ranking[0].finding


def test_raw_counters_and_histograms_become_shares_and_means():
    def counter(name, before, after, labels=""):
        totals = accumulate(after if n >= 30 else before for n in range(40))
        return MetricSeries("web", name, [(START + 60 * n, total) for n, total in enumerate(totals)], labels=labels)

    telemetry = Telemetry()
    requests = [counter("http_requests_total", 100, 75, "code=200"), counter("http_requests_total", 0, 25, "code=503")]
    histogram = [counter("duration_seconds_sum", 10, 80), counter("duration_seconds_count", 100, 100)]
    telemetry.add_series("m", requests + histogram)
    assert "failed share of http_requests_total (%) rose from 0 to 25 " in survey(telemetry, FAILING).symptom_quote
    assert "duration_seconds mean rose from 0.1 to 0.8 " in survey(telemetry).symptom_quote


@views
@pytest.mark.parametrize("seed", range(4))
def test_a_false_alarm_blames_nobody(view, seed):
    found = survey(view(Shop(seed=seed)), "web is slow and failing")
    assert (found.symptom_is_real, found.ranking) == (False, [])


def test_one_spike_is_no_incident():
    telemetry = Telemetry()
    latency = gauge("web", "latency", 1, 1)
    latency.points[33] = (latency.points[33][0], 1.4)
    telemetry.add_series("m", [latency])
    assert survey(telemetry).symptom_is_real is False


def test_trouble_after_until_is_left_out():
    early = SINCE - timedelta(minutes=15)
    assert survey(Shop(slow={"cart": 200}).measured(), since=early, until=early + timedelta(minutes=9)).ranking == []


@pytest.mark.parametrize(
    ("description", "since"),
    [
        (SLOW, SINCE + timedelta(days=1)),
        (SLOW, SINCE - timedelta(days=1)),
        (SLOW, None),
        ("web is out of memory", SINCE),
        ("Invoices have wrong totals", SINCE),
        ("billing-service is slow", SINCE),
    ],
)
def test_health_is_claimed_only_for_what_the_data_covers(description, since):
    assert survey(Shop().measured(), description, since).symptom_is_real is None


def test_failing_all_along_is_not_health():
    telemetry = Telemetry()
    telemetry.add_series("m", [gauge("web", "error_ratio", 0.4, 0.4)])
    assert survey(telemetry, FAILING).symptom_is_real is None


@views
def test_without_a_start_the_data_gives_the_onset(view):
    found = survey(view(Shop(slow={"index": 200})), since=None)
    assert abs(found.onset - SINCE) <= timedelta(minutes=1)
    assert found.ranking[0].service == "index"


def test_spans_that_are_each_others_parents_end_the_survey_all_the_same():
    telemetry = Shop(slow={"cart": 200}).traced()
    telemetry.add_spans("loop", [Span("x", a, b, "ads", "serve", ONSET + 1, 5) for a, b in ("ab", "ba", "cc")])
    assert survey(telemetry).ranking[0].service == "cart"


def test_a_start_that_is_reported_late_does_not_hide_the_fault():
    found = survey(Shop(failing="stock").measured(), FAILING, since=SINCE + timedelta(minutes=6))
    assert (found.symptom_is_real, found.ranking[0].service) == (True, "stock")
