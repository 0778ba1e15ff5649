"""Which of several true complaints is the cause, and whom it names."""

import pytest

from inquest.domain.incident import Incident
from tests.support.investigating import ONSET, investigate, write_log

PROXY = (
    "ERROR upstream timed out (110: Connection timed out) while reading response header from upstream, "
    'client: 81.2.3.4, server: shop, request: "GET /checkout HTTP/1.1", upstream: "http://10.0.3.11:8080/checkout"'
)
CASES = {
    "behind a proxy": (
        {"error": [PROXY], "shop": ["ERROR timed out (see https://curl.se/errors) for https://tax.example.net/v2"]},
        "The upstream tax.example.net times out",
    ),
    "behind a callee": (
        {
            "checkout": ["ERROR checkout failed: 503 Service Unavailable for http://stock.prod.svc:8080/reserve"],
            "stock": ["ERROR dial tcp pg-main:5432: connection refused"],
        },
        "The upstream pg-main:5432 does not accept",
    ),
    "one resolver for many names": (
        {"api": [f"ERROR dial tcp: lookup {name}.acme.io on 10.96.0.10:53: server misbehaving" for name in "ab"]},
        "The DNS server 10.96.0.10:53 fails for several names (a.acme.io, b.acme.io)",
    ),
    "no one host": (
        {"api": [f"ERROR call to http://{name}.prod:80/v1 timed out" for name in ("users", "price")]},
        "Each of several upstreams",
    ),
    "another's memory": (
        {"web": ["ERROR OOM command not allowed when used memory > 'maxmemory' (redis://sessions:6379)"]},
        "sessions:6379 has reached its maxmemory",
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_the_deepest_complaint_is_the_cause(tmp_path, files, expected):
    logs = [write_log(tmp_path / f"{name}.log", *lines) for name, lines in files.items()]

    assert investigate("checkout times out", logs=logs).root_cause.summary.startswith(expected)


def test_the_line_that_logged_is_not_a_sender(tmp_path):
    usual, trouble = (
        "level=info caller=api/serve.go:40 msg=served",
        'level=error caller=api/call.go:94 msg="dial tcp db-1:5432: connection refused"',
    )
    log = write_log(tmp_path / "api.log", trouble, usual=[usual])

    assert "call.go" not in investigate("the API fails", logs=[log]).root_cause.summary


def test_a_failure_that_ran_for_an_hour_explains_a_full_disk(tmp_path):
    log = write_log(tmp_path / "db.log", "PANIC could not write to /pg/wal: No space left on device")
    with log.open("a") as file:
        file.writelines(f"2026-03-02T13:{minute:02}:10Z INFO archive command failed\n" for minute in range(60))

    assert "Earlier, this began: “archive command failed”" in investigate("writes fail", logs=[log]).root_cause.summary


@pytest.mark.parametrize(
    ("later", "outcome"),
    [
        ("INFO heartbeat", "inconclusive"),
        ("INFO Sent receipt 7 to a customer, done in 900 ms", "inconclusive"),
        ("INFO Receipt 7 is on its way", "no_fault"),
    ],
)
def test_work_that_stops_or_slows_without_an_error_is_not_health(tmp_path, later, outcome):
    usual = "INFO Sent receipt 7 to a customer, done in 20 ms"
    log = write_log(tmp_path / "mailer.log", later, usual=[usual, "INFO heartbeat"])
    kept = [line for line in log.read_text().splitlines() if usual not in line or "T14:" not in line]
    log.write_text("\n".join(kept))

    assert investigate(Incident(description="No receipts go out", since=ONSET), logs=[log]).outcome == outcome
