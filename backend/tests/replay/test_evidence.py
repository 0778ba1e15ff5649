import json

import pytest

from inquest.analysis.logs.index import open_logs
from inquest.lab.replay import inputs
from inquest.lab.replay.traffic import Traffic
from inquest.sources.logs.records import parse_record


def occurrence_of(tmp_path, text, lines):
    """The inputs of the last record that holds the text."""
    log = tmp_path / "app.log"
    log.write_text("".join(f"2026-03-02T14:00:{second:02}Z {line}\n" for second, line in lines))
    with open_logs([log]) as index:
        record = [each for each in index.records() if text in each.raw][-1]
        traffic = Traffic(index, record.time)
        return traffic.occurrence(traffic.position_of(record), record)


def test_an_error_without_a_request_id_belongs_to_the_access_line_after_it(tmp_path):
    found = occurrence_of(
        tmp_path,
        "cannot ship",
        [
            (1, "INFO order created order_id=41 body={'sku': 'A', 'coupon': None}"),
            (1, 'INFO 10.0.0.1 - "POST /orders HTTP/1.1" 201'),
            (9, "INFO order created order_id=42 body={'sku': 'B'}"),
            (9, 'INFO 10.0.0.1 - "POST /orders HTTP/1.1" 201'),
            (20, "ERROR cannot ship"),
            (20, 'INFO 10.0.0.1 - "POST /orders/41/ship HTTP/1.1" 500'),
        ],
    )
    assert (found.request.endpoint, found.request.status) == ("POST /orders/*/ship", 500)
    assert [each.body for each in found.lead_up] == [{"sku": "A", "coupon": None}]


def test_interleaved_requests_are_told_apart_by_their_ids(tmp_path):
    found = occurrence_of(
        tmp_path,
        "refused",
        [
            (1, "WARNING refused request_id=r1 currency=GBP"),
            (1, 'INFO "GET /health HTTP/1.1" 200 request_id=r2'),
            (1, 'INFO "POST /charges HTTP/1.1" 422 request_id=r1'),
        ],
    )
    assert found.request.path == "/charges"
    assert found.request.values == {"currency": "GBP"}


def test_logged_credentials_never_become_inputs():
    headers = {"Authorization": "Bearer abc123456789", "X-Api-Key": "k-123456", "Idempotency-Key": "first-try"}
    line = {
        "msg": "in",
        "method": "POST",
        "path": "/in?token=s3cr3t99",
        "headers": headers,
        "body": {"password": "hunter2"},
    }
    record = parse_record(json.dumps(line), "app.log")
    request = inputs.request_of(record)
    assert request.headers == {"Idempotency-Key": "first-try"}
    assert "s3cr3t99" not in request.path
    assert "hunter2" not in str([inputs.body_of(record), inputs.payloads_of(record), inputs.values_of(record)])


@pytest.mark.parametrize(
    "message",
    [
        "CRON[7]: (app) CMD (cd /srv && python -m tools.export --day 2026-03-01 >> /var/log/export.log)",
        "running /srv/venv/bin/python export.py --day 2026-03-01",
        "started argv=['--day', '2026-03-01']",
    ],
)
def test_a_command_line_loses_its_program(message):
    assert inputs.argv_of(parse_record(f"2026-03-02T14:00:00Z INFO {message}", "app.log")) == ["--day", "2026-03-01"]


@pytest.mark.parametrize(
    "message",
    [
        "Task mail.send[9f1c] received args=(7, 'a (b)') kwargs={'copy': True}",
        "Task mail.send[9f1c] received args=[7, 'a (b)'], kwargs={'copy': True}",
        "default: mail.send(7, 'a (b)', copy=True) (9f1c)",
    ],
)
def test_a_queued_jobs_arguments_are_read(message):
    record = parse_record(f"2026-03-02T14:00:00Z INFO {message}", "app.log")
    assert inputs.arguments_of(record) == [7, "a (b)"]
    assert {"copy": True} in inputs.payloads_of(record)


def test_a_logged_call_that_is_code_gives_no_arguments():
    assert inputs.arguments_of(parse_record("2026-03-02T14:00:00Z INFO mail.send(open('notes'))", "app.log")) == []


def test_a_busy_workers_failure_gets_the_input_of_the_job_that_it_names(tmp_path):
    received = [(1, f'INFO got job j-10{n} size={n} payload={{"n": {n}}}') for n in (1, 2, 3)]
    found = occurrence_of(tmp_path, "failed", [*received, (1, "ERROR job j-102 failed")])
    assert (found.values["size"], found.payloads[0]) == (2, {"n": 2})


def test_a_conflict_follows_the_request_that_won_although_it_is_logged_first(tmp_path):
    found = occurrence_of(
        tmp_path,
        '" 409',
        [
            (1, "INFO show added show_id=show_4f2a91"),
            (1, 'INFO 10.0.0.1 - "POST /shows HTTP/1.1" 201'),
            (20, 'INFO 10.0.0.1 - "POST /shows/show_4f2a91/tickets HTTP/1.1" 409'),
            (20, 'INFO 10.0.0.2 - "POST /shows/show_4f2a91/tickets HTTP/1.1" 201'),
            (40, 'INFO 10.0.0.2 - "POST /shows/show_4f2a91/refunds HTTP/1.1" 201'),
        ],
    )
    assert [each.path for each in found.lead_up] == ["/shows", "/shows/show_4f2a91/tickets"]
