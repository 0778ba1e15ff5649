import json
from datetime import timedelta

import pytest

from inquest.service.hooks.retention import REMOVED, prune
from inquest.store.base import now
from tests.support.broken_shop import DESCRIPTION
from tests.support.waiting import require_program


def start(api, description=DESCRIPTION, **fields):
    response = api.post("/investigations", json={"description": description, **fields})
    assert response.status_code == 200, response.text
    return f"/investigations/{response.json()['id']}"


def streamed(api, url, after=0):
    text = api.get(f"{url}/events", headers={"Last-Event-ID": str(after)}).text
    messages = [dict(line.split(": ", 1) for line in block.splitlines()) for block in text.split("\n\n") if block]
    return {int(message["id"]): json.loads(message["data"])["event"] for message in messages if "id" in message}


def finished(api, url):
    streamed(api, url)
    return api.get(url).json()


@pytest.mark.usefixtures("each_store")
def test_an_uploaded_log_is_investigated_streamed_hinted_and_at_last_pruned(
    open_api, broken_shop, tmp_path, monkeypatch
):
    monkeypatch.setenv("INQUEST_CACHE", str(tmp_path / "cache"))
    api = open_api()
    upload = api.post("/uploads?kind=logs&name=../../shop.log", content=broken_shop.log.read_bytes()).json()
    url = start(api, uploads=[upload["id"]])

    events = streamed(api, url)
    last = len(events)
    assert upload["name"] == "shop.log"
    assert list(events) == list(range(1, last + 1))
    assert events[last] == {"type": "status", "status": "done", "detail": ""}
    assert streamed(api, url, after="") == events
    assert streamed(api, url, after=3) == {id_: event for id_, event in events.items() if id_ > 3}
    assert api.get(f"{url}/events", headers={"Last-Event-ID": str(last)}).status_code == 204
    evidence = api.get(url).json()["report"]["evidence"][0]
    assert evidence["quote"] in api.get(f"{url}/receipts/{evidence['receipt']}").json()["output"]
    assert "ZeroDivisionError" in api.get(f"{url}/report.md").text
    assert [api.get(f"{url}/patch").status_code, api.post(f"{url}/cancel").status_code] == [404, 409]

    api.post(f"{url}/hints", json={"text": "The DBA changed an index"})
    assert streamed(api, url, after=last)[last + 1]["type"] == "hint"
    assert [api.get(url).json()["report"]["version"], api.get(f"{url}/report?version=1").json()["version"]] == [2, 1]

    prune(api.context, now() + timedelta(days=1))
    assert REMOVED not in api.get(url).text
    prune(api.context, now() + timedelta(days=100))
    report = api.get(url).json()["report"]
    assert {receipt["output"] for receipt in report["receipts"]} == {REMOVED}
    assert evidence in report["evidence"]
    assert api.post(f"{url}/hints", json={"text": "Again"}).status_code == 409
    assert api.post("/investigations", json={"description": "Again", "uploads": [upload["id"]]}).status_code == 404


def test_a_decision_is_bound_to_the_content_and_carried_out_once(open_api, broken_shop):
    require_program("bwrap")
    api = open_api(broken_shop.toml())
    url = start(api)
    first = finished(api, url)
    digest = {"digest": first["report"]["offer"]["digest"]}

    assert first["status"] == "awaiting_approval"
    assert api.get(f"{url}/patch").text == first["report"]["fix"]["patch"]
    for verb in ("approve", "reject"):
        assert api.post(f"{url}/{verb}", json={"digest": "0" * 64}).status_code == 409
    assert api.post(f"{url}/reject", json=digest).json()["status"] == "done"
    assert api.post(f"{url}/approve", json=digest).status_code == 409
    assert broken_shop.repo.git("branch", "--format=%(refname:short)") == "main"

    api.post(f"{url}/hints", json={"text": "Look again"})
    digest = {"digest": finished(api, url)["report"]["offer"]["digest"]}
    answers = [api.post(f"{url}/approve", json=digest) for _ in range(2)]
    assert [answer.status_code for answer in answers] == [200, 200]
    assert finished(api, url)["action"]["succeeded"]
    assert len(broken_shop.repo.git("branch").splitlines()) == 2
    assert [entry["action"] for entry in api.get("/audit").json()] == ["action succeeded", "approve", "reject"]
    dashboard = api.get("/dashboard").json()
    assert [dashboard["proven"], dashboard["fixes"], dashboard["days"][-1]["investigations"]] == [1, 1, 1]


@pytest.mark.usefixtures("each_store")
def test_history_is_searched_filtered_and_paged(open_api):
    api = open_api(take_work=False)
    urls = [start(api, text) for text in ("Disk 100% full", "Checkout is slow", "Slow search", "null\0byte")]
    api.post(f"{urls[1]}/cancel")

    def found(**query):
        return [item["description"] for item in api.get("/investigations", params=query).json()["items"]]

    assert found(q="SLOW") == ["Slow search", "Checkout is slow"]
    assert found(q="slow checkout") == found(status="cancelled") == ["Checkout is slow"]
    assert [found(q="%"), found(q="\0")] == [["Disk 100% full"], []]
    assert found(limit=2, offset=1) == ["Slow search", "Checkout is slow"]
    assert api.get("/investigations?limit=1").json()["total"] == 4
    assert 'inquest_investigations{status="queued"} 3.0' in api.get("/metrics").text


def test_bad_requests_get_one_line_and_store_nothing(open_api, inquest_home):
    api = open_api("[server]\nupload_megabytes = 1", take_work=False)
    refused = [
        ({"description": " "}, 422, "empty"),
        ({"description": "x" * 30_000}, 422, "shorten"),
        ({"description": "Slow", "since": "soon"}, 422, "not a time"),
        ({"description": "Slow", "since": "2026-03-02", "until": "2026-03-01"}, 422, "not after"),
        ({"description": "Slow", "project": "other"}, 404, "choose one of: default"),
        ({"description": "Slow", "logs": ["shop.log"]}, 422, "logs"),
        ({"description": "Slow", "uploads": ["../inquest.toml"]}, 404, "no upload"),
        ({}, 422, "description"),
    ]
    for body, status, reason in refused:
        response = api.post("/investigations", json=body)
        assert (response.status_code, reason in response.json()["detail"]) == (status, True), response.text
    too_large = api.post("/investigations", json={"description": "x" * 2_000_000})
    assert (too_large.status_code, "over 1 MB" in too_large.json()["detail"]) == (413, True)
    for kind, content in [("application/json", "{cut off"), ("text/plain", '{"description": "Slow"}')]:
        assert "Content-Type" in api.post("/investigations", content=content, headers={"Content-Type": kind}).text
    for content, status in [(b"", 422), (b"x" * 2_000_000, 413), (iter([b"x" * 2_000_000]), 413)]:
        assert api.post("/uploads?kind=logs&name=a.log", content=content).status_code == status

    assert api.get("/investigations/unknown/events").status_code == 404
    assert api.get("/unknown", headers={"Accept": "text/html"}).status_code == 404
    assert api.get("/investigations").json()["total"] == 0
    assert list((inquest_home / "uploads").iterdir()) == []
