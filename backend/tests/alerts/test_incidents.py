"""Routing, folding and linking."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from inquest.domain.errors import InquestError
from inquest.intake.alerts import receiving
from inquest.service import investigations
from tests.support.investigating import ONSET, write_log
from tests.support.resting import at_rest
from tests.support.waiting import wait_until

BEARER = {"authorization": "Bearer example-secret"}


@pytest.fixture(autouse=True)
def alert_secret(monkeypatch):
    monkeypatch.setenv("INQUEST_ALERT_SECRET", "example-secret")


def alert(name="HighErrorRate", minutes=0, status="firing", **labels):
    start = ONSET + timedelta(minutes=minutes)
    return {"status": status, "labels": {"alertname": name, **labels}, "startsAt": start.isoformat()}


def send(api, *alerts, **fields):
    reply = api.post("/alerts/alertmanager", json={"alerts": alerts, **fields}, headers=BEARER)
    assert reply.status_code == 200, reply.text
    return reply.json()


def investigation_for(api, one):
    return send(api, one)["investigations"][0]


def test_a_thousand_copies_make_one_investigation(open_api):
    api = open_api(take_work=False)
    body = json.dumps({"alerts": [alert(service="checkout")]}).encode()
    with ThreadPoolExecutor(8) as senders:
        replies = list(senders.map(lambda _: receiving.receive(api.context, "alertmanager", BEARER, body), range(1000)))

    [only] = api.get("/investigations").json()["items"]
    assert all(reply.investigations == [only["id"]] for reply in replies)
    assert sum("started" in reply.outcomes for reply in replies) == 1


def test_a_storm_that_races_is_one_incident_and_an_unrelated_alert_stays_apart(each_store, open_api):
    api = open_api(take_work=False)
    storm = [alert(f"Rule{number}", number / 4, service="checkout") for number in range(40)]
    with ThreadPoolExecutor(4) as senders:
        [incident] = set(senders.map(lambda one: investigation_for(api, one), storm))

    assert api.get(f"/investigations/{incident}/alerts").json()["total"] == 40
    assert investigation_for(api, alert("DiskFull", service="search")) != incident


def test_what_folds(open_api):
    api = open_api(take_work=False)
    first = investigation_for(api, alert(service="checkout", env="production", node="n1"))
    exporter = {"service": "kube-state-metrics", "container": "checkout"}
    for other, folds in [
        (alert("Slow", 20, service="checkout"), True),
        (alert("Restarting", 10, **exporter), True),
        (alert(minutes=2, service="cart"), True),
        (alert("NodeDown", 1, node="n1"), True),
        (alert(service="checkout", env="staging"), False),
        (alert(minutes=40, service="mailer"), False),
        (alert(minutes=240, service="checkout"), False),
    ]:
        assert (investigation_for(api, other) == first) == folds, other


def test_a_storm_with_nothing_in_common_starts_a_bounded_number(open_api):
    reply = send(open_api(take_work=False), *(alert(f"Rule{n}", service=f"service{n}") for n in range(200)))
    assert reply["outcomes"] == {"started": 5, "folded": 195}


def test_a_resolution_and_a_heartbeat_start_nothing(open_api):
    api = open_api(take_work=False)
    quiet = send(api, alert(status="resolved"), alert("Watchdog"))
    assert (quiet["outcomes"], quiet["investigations"]) == ({"resolved": 1, "ignored": 1}, [])
    incident = investigation_for(api, alert("Slow"))
    send(api, alert("Slow", status="resolved"))
    assert api.get(f"/investigations/{incident}/alerts").json()["alerts"][0]["is_resolved"]


def test_labels_choose_the_project(open_api):
    api = open_api(
        """
        [projects.shop]
        alerts.match = { env = "prod*" }
        [projects.search]
        alerts.match = { env = "prod*" }
        services.finder.names = ["search-api"]
        [projects.bank]
        alerts.match = { env = "prod*", team = ["payments", "ledger"] }
        """,
        take_work=False,
    )
    for project, labels in {"shop": {}, "search": {"service": "search-api"}, "bank": {"team": "ledger"}}.items():
        started = investigation_for(api, alert(env="production", **labels))
        assert investigations.project_name(api.context, started) == project
    assert send(api, alert(env="staging"))["outcomes"] == {"unrouted": 1}


def test_an_alert_stored_just_before_a_crash_is_investigated_after_it(open_api, monkeypatch):
    def crash(*_, **__):
        raise InquestError("Stopped")

    api = open_api(take_work=False)
    with monkeypatch.context() as patched:
        patched.setattr(investigations, "start", crash)
        with pytest.raises(InquestError):
            receiving.receive(api.context, "alertmanager", BEARER, json.dumps({"alerts": [alert()]}).encode())

    receiving.start_pending(api.context)

    assert [item["description"] for item in api.get("/investigations").json()["items"]] == ["HighErrorRate"]


def test_incidents_at_one_time_with_one_cause_are_linked(open_api, tmp_path):
    refused = "ERROR dial tcp 10.4.0.17:6379: connect: connection refused"
    trouble = {"shop": refused, "bank": refused, "mail": "ERROR write /var/spool/out: no space left on device"}
    logs = {name: write_log(tmp_path / f"{name}.log", line) for name, line in trouble.items()}
    api = open_api("\n".join(f'projects.{name}.logs = ["{log}"]' for name, log in logs.items()))

    shop, bank, mail = (investigation_for(api, alert(project=name)) for name in trouble)

    assert all(at_rest(api, f"/investigations/{one}")["outcome"] == "root_cause" for one in (shop, bank, mail))
    assert wait_until(lambda: api.get(f"/investigations/{shop}/alerts").json()["linked"], "the link") == [bank]
    assert api.get(f"/investigations/{mail}/alerts").json()["linked"] == []
    assert f"Investigation {shop} found the same cause" in api.get(f"/investigations/{bank}/trace").text
