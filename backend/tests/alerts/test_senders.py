"""Each vendor's payload and proof of origin."""

import hashlib
import hmac
import json
import time
from pathlib import Path

import pytest

from inquest.intake.alerts.vendors import read_alerts

SECRET = "example-secret"
BEARER = {"Authorization": f"Bearer {SECRET}"}
OWN_SECRETS = """
[alerts.senders]
grafana = { secret_env = "SIGNING_SECRET", timestamp_header = "X-Sent-At" }
pagerduty = { secret_env = "SIGNING_SECRET" }
sentry = { secret_env = "SIGNING_SECRET" }
"""


def payload(name):
    return (Path(__file__).with_name("payloads") / f"{name}.json").read_bytes()


def signed(source, body, secret=SECRET, age=0):
    sent = str(int(time.time()) - age)
    message = f"{sent}:".encode() + body if source == "grafana" else body
    signature = hmac.new(secret.encode(), message, hashlib.sha256).hexdigest()
    return {
        "grafana": {"X-Grafana-Alerting-Signature": signature, "X-Sent-At": sent},
        "pagerduty": {"X-PagerDuty-Signature": f"v1={'0' * 64},v1={signature}"},
        "sentry": {"Sentry-Hook-Signature": signature, "Sentry-Hook-Timestamp": sent},
    }.get(source, {"Authorization": f"Bearer {secret}"})


@pytest.fixture
def api(open_api, monkeypatch):
    monkeypatch.setenv("INQUEST_ALERT_SECRET", SECRET)
    monkeypatch.setenv("SIGNING_SECRET", SECRET)
    return open_api(OWN_SECRETS, take_work=False)


def started(api):
    return api.get("/investigations").json()["items"]


@pytest.mark.parametrize(
    ("name", "start", "service", "words"),
    [
        ("alertmanager", "09:28:00", "checkout", "Error ratio is 18%"),
        ("grafana", "09:28:00", "checkout", "checkout is failing"),
        ("pagerduty", "09:28:04", "checkout", "checkout is failing"),
        ("sentry_event_alert", "09:26:53", None, "KeyError: 'currency' in /orders"),
        ("sentry_issue", "09:26:53", "checkout", "KeyError: 'currency'"),
        ("sentry_metric_alert", "09:27:00", "checkout", "214 events"),
        ("datadog", "09:28:00", "checkout", "Error ratio is 18%"),
        ("dynatrace", "09:27:00", "checkout", "Failure rate increase on checkout"),
    ],
)
def test_an_alert_is_read_with_its_own_start(name, start, service, words):
    alert = read_alerts(name.partition("_")[0], payload(name))[0]
    assert f"{alert.started_at:%F %T %Z}" == f"2026-03-14 {start} UTC"
    assert (alert.service, alert.is_resolved) == (service, False)
    assert words in alert.summary


def test_six_vendors_telling_of_one_incident_start_one_investigation(api):
    for name in ("alertmanager", "grafana", "pagerduty", "sentry_issue", "sentry_event_alert", "datadog", "dynatrace"):
        source, body = name.partition("_")[0], payload(name)
        assert api.post(f"/alerts/{source}", content=body, headers=signed(source, body)).status_code == 200, name

    [only] = started(api)
    incident = api.get(f"/investigations/{only['id']}").json()["incident"]
    assert (incident["since"][:19], incident["service"]) == ("2026-03-14T09:28:00", "checkout")
    assert api.get(f"/investigations/{only['id']}/alerts").json()["total"] == 6


@pytest.mark.parametrize(
    ("name", "opened", "reopened", "resolved"),
    [
        ("pagerduty", b"incident.triggered", b"incident.reopened", b"incident.resolved"),
        ("sentry_issue", b'"created"', b'"unresolved"', b'"resolved"'),
    ],
)
def test_what_is_reopened_is_news_and_can_be_resolved_again(api, name, opened, reopened, resolved):
    source, states = name.partition("_")[0], []
    for day, action in enumerate([opened, resolved, reopened, resolved], 14):
        body = payload(name).replace(opened, action).replace(b"-03-14T", b"-03-%dT" % day)
        [incident] = api.post(f"/alerts/{source}", content=body, headers=signed(source, body)).json()["investigations"]
        states += [alert["is_resolved"] for alert in api.get(f"/investigations/{incident}/alerts").json()["alerts"]]
    assert (states, len(started(api))) == ([False, True, False, True], 2)


def test_signatures_agree_with_values_computed_elsewhere(open_api, monkeypatch):
    monkeypatch.setenv("INQUEST_ALERT_SECRET", SECRET)
    api = open_api(take_work=False)
    header = {"X-Grafana-Alerting-Signature": "955b34d1bff17ac8bedf41b28ecf8f5c4d855e0e5e06681d310146e50ed109d4"}
    replies = [api.post("/alerts/grafana", content=payload("grafana"), headers=header).json() for _ in range(2)]
    assert [reply["outcomes"] for reply in replies] == [{"started": 1}, {"repeated": 1}]


def test_a_wrong_missing_or_stale_proof_is_refused(api):
    for name in ("alertmanager", "grafana", "pagerduty", "sentry_issue", "datadog", "dynatrace"):
        source, body = name.partition("_")[0], payload(name)
        proofs = [{}, signed(source, body, "another-secret"), {"Authorization": b"Basic \xff"}]
        if source in OWN_SECRETS:
            proofs += [BEARER, signed(source, body + b" ")]
        if source in ("grafana", "sentry"):
            proofs.append(signed(source, body, age=3600))
        for proof in proofs:
            assert api.post(f"/alerts/{source}", content=body, headers=proof).status_code == 401, (source, proof)
    assert started(api) == []


def test_with_no_secret_nothing_is_let_in(open_api):
    reply = open_api(take_work=False).post("/alerts/alertmanager", content=payload("alertmanager"), headers=BEARER)
    assert (reply.status_code, "INQUEST_ALERT_SECRET" in reply.text) == (401, True)


def test_a_replayed_delivery_is_refused(api):
    for name, status in {"grafana": 409, "sentry_issue": 409, "pagerduty": 200}.items():
        source, body = name.partition("_")[0], payload(name)
        headers = signed(source, body)
        first, again = (api.post(f"/alerts/{source}", content=body, headers=headers) for _ in range(2))
        assert (first.status_code, again.status_code) == (200, status)
    assert again.json() == {"outcomes": {}, "investigations": [], "is_replay": True}


def test_a_body_that_is_too_large_or_malformed_is_refused(api):
    def send(body, source="alertmanager"):
        return api.post(f"/alerts/{source}", content=body, headers=BEARER).status_code

    oversized = payload("alertmanager") + b" " * 2**20
    assert [send(oversized), send(iter([oversized])), send(b"{}", "nagios")] == [413, 413, 404]
    for body in (b"", b"\xff", b"[]", b"{}", b'{"alerts": [1]}', b'{"alerts": [{"labels": []}]}', b"[" * 100_000):
        assert send(body) == 422, body[:40]
    assert started(api) == []


def test_a_ping_is_acknowledged_and_odd_text_is_stored_masked(api):
    ping = json.dumps({"event": {"event_type": "pagey.ping"}}).encode()
    assert api.post("/alerts/pagerduty", content=ping, headers=signed("pagerduty", ping)).json()["outcomes"] == {}
    labels = {"alertname": "Down\0\ud800", "api_key": "hunter2xyz"}
    alert = {
        "labels": labels,
        "annotations": {"summary": "postgres://a:hunter2xyz@db"},
        "startsAt": "0001-01-01T00:00Z",
    }

    reply = api.post("/alerts/alertmanager", content=json.dumps({"alerts": [alert]}), auth=("anyone", SECRET))

    path = f"/investigations/{reply.json()['investigations'][0]}"
    assert api.get(path).json()["incident"]["since"] is None
    assert "hunter2xyz" not in api.get(path).text + api.get(f"{path}/alerts").text
