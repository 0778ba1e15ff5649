"""The analyst works on live sources as it does on files."""

import json
import re
from datetime import timedelta

import pytest

from inquest.domain.incident import Incident
from tests.support import live_services as fakes
from tests.support.http import FakeServer, Reply
from tests.support.investigating import ONSET, investigate
from tests.support.live_services import Line

REFUSED = "could not connect to ledger-db.internal:5432: Connection refused"
USUAL = [Line(ONSET + timedelta(seconds=second), "order placed") for second in range(-3600, 1200, 20)]
OUTAGE = [Line(ONSET + timedelta(seconds=second), REFUSED, "error") for second in range(1, 1200, 20)]
INCIDENT = Incident(description="Checkout fails", since=ONSET)

pytestmark = pytest.mark.usefixtures("live_tokens")


def test_the_cause_is_found_in_a_log_service_and_cited_by_its_query():
    with fakes.Loki(USUAL + OUTAGE) as loki:
        report = investigate(INCIDENT, sources={"loki": loki.table(query='{namespace="shop"}')})
    assert "ledger-db.internal" in report.root_cause.summary
    assert all(f'Loki at {loki.url}: {{namespace="shop"}} from' in item.how_to_see for item in report.evidence)


def test_health_is_not_claimed_while_a_source_fails():
    with fakes.Loki(USUAL) as loki, fakes.Datadog(OUTAGE) as datadog:
        assert investigate(INCIDENT, sources={"loki": loki.table()}).outcome == "no_fault"
        datadog.failure = "401"
        report = investigate(INCIDENT, sources={"loki": loki.table(), "datadog": datadog.table()})
    assert report.outcome == "inconclusive"
    assert "Datadog failed" in [gap.what for gap in report.gaps]


@pytest.mark.parametrize("name", ["prometheus", "kubernetes", "holmes"])
@pytest.mark.parametrize(
    ("failure", "why"),
    [
        ("401", "refused the credentials"),
        ("429", "is limiting requests"),
        ("hang", "did not answer"),
        ("wrong shape", "malformed reply"),
        (None, "was empty|Nothing matched"),
    ],
)
def test_each_failure_ends_as_a_named_gap(name, failure, why):
    with fakes.Service() as server:
        server.failure = failure
        server.serve = lambda _: Reply({"data": [], "items": [], "metadata": {}, "analysis": "All is well."})
        report = investigate(INCIDENT, sources={name: server.table(timeout=0.05 if failure == "hang" else 120)})
    assert (report.outcome, report.evidence) == ("inconclusive", [])
    assert any(
        name in text.lower() and re.search(why, text) for text in (f"{gap.what} {gap.why}" for gap in report.gaps)
    )


def tool_call(name, data, **result):
    return {"tool_name": name, "result": {"status": "success", "data": data, **result}}


def consult_holmes(analysis):
    calls = [
        tool_call("fetch_pod_logs", "\n".join([*["INFO order placed"] * 100, f"ERROR {REFUSED}"])),
        tool_call("TodoWrite", "The cache is corrupt"),
        tool_call("bash", "The cache is corrupt", params={"command": "echo The cache is corrupt"}),
        tool_call("fetch_events", "Result too large to return: 61204/25000 tokens.\nPreview: The cache is corrupt"),
    ]
    with FakeServer(lambda _: Reply({"analysis": analysis, "tool_calls": calls})) as holmes:
        report = investigate(INCIDENT, sources={"holmes": {"url": holmes.url}})
    assert [request.path for request in holmes.requests] == ["/api/chat"]
    return report


def test_only_what_stands_in_the_raw_output_of_holmes_becomes_evidence():
    findings = [
        {"claim": "The database ledger-db.internal refuses connections.", "quote": REFUSED},
        {"claim": "The cache is corrupt.", "quote": "The cache is corrupt"},
        {"claim": "Release 9.9.1 closed the port.", "quote": REFUSED},
    ]
    report = consult_holmes(json.dumps({"findings": findings}))
    assert [(item.claim, item.quote) for item in report.evidence] == [(findings[0]["claim"], REFUSED)]
    assert {"The cache is corrupt", "Release 9.9.1 closed the port."} <= {item.text for item in report.dropped}
    assert any("fetch_events was too large" in gap.why for gap in report.gaps)
    assert report.outcome == "inconclusive"


def test_holmes_may_answer_in_prose():
    report = consult_holmes(f"The cache is corrupt. The database is down: `{REFUSED}`.")
    assert [item.quote for item in report.evidence] == [REFUSED]
