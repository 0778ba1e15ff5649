"""A real Prometheus fires through a real Alertmanager at a real `inquest serve`."""

from datetime import UTC, datetime, timedelta

import httpx
import yaml

from tests.support.processes import running
from tests.support.prometheus import checkout_outage, prometheus
from tests.support.waiting import free_port, require_program, wait_until

RULE = {
    "alert": "HighErrorRate",
    "expr": 'sum by (service) (rate(http_requests_total{code="500"}[1m])) > 0',
    "annotations": {"summary": "{{ $labels.service }} returns errors"},
}


def test_the_investigation_that_starts_cites_prometheus(tmp_path, inquest_home, serve):
    now, address = datetime.now(UTC).replace(microsecond=0), f"127.0.0.1:{free_port()}"
    # As with a rule that has `for: 5m`, the trouble is older than its alert.
    onset = now - timedelta(minutes=5)
    history = checkout_outage(now - timedelta(minutes=90), onset, now + timedelta(minutes=30))
    (tmp_path / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "shop", "rules": [RULE]}]}))
    config = {
        "global": {"evaluation_interval": "1s"},
        "rule_files": ["rules.yml"],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [address]}]}]},
    }
    with prometheus(tmp_path, history, config) as url:
        inquest_home.mkdir()
        (inquest_home / "inquest.toml").write_text(f'projects.shop.sources.prometheus.url = "{url}"')
        server = serve(env={"INQUEST_ALERT_SECRET": "example-secret"})
        with alertmanager(tmp_path, address, f"{server.url}/api/alerts/alertmanager"):
            [started] = wait_until(lambda: server.api.get("/investigations").json()["items"], "the alert", 300)
        investigation = server.finished(started["id"])

    report = investigation["report"]
    assert (investigation["description"], investigation["started_by"]) == (
        "checkout returns errors",
        "alert:alertmanager",
    )
    assert report["window"]["basis"] == "data"
    assert abs(datetime.fromisoformat(report["window"]["since"]) - onset) <= timedelta(minutes=2)
    assert report["root_cause"]["service"] == "checkout", report
    assert f"Prometheus at {url}" in report["evidence"][0]["how_to_see"]


def alertmanager(folder, address, webhook):
    receiver = {"url": webhook, "http_config": {"authorization": {"credentials": "example-secret"}}}
    config = {
        "route": {"receiver": "inquest", "group_wait": "0s"},
        "receivers": [{"name": "inquest", "webhook_configs": [receiver]}],
    }
    (folder / "alertmanager.yml").write_text(yaml.safe_dump(config))
    command = [
        require_program("prometheus-alertmanager"),
        "--config.file=alertmanager.yml",
        "--storage.path=alertmanager",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
    ]
    return running(
        command, folder / "alertmanager.log", lambda: httpx.get(f"http://{address}/-/ready").is_success, cwd=folder
    )
