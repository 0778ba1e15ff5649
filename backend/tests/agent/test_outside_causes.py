"""The analyst on causes that no commit explains, and on data that allow no answer."""

from datetime import timedelta

import pytest

from inquest.domain.incident import Incident
from tests.support.investigating import ONSET, investigate, write_log

CHRONIC = ("INFO order placed", "ERROR mailer could not send newsletter: mailbox unavailable")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("ERROR GET https://rates.example.net/v2/quote timed out after 5s", "rates.example.net times out"),
        ("ERROR dial tcp 10.4.0.17:6379: connect: connection refused", "10.4.0.17:6379 does not accept"),
        (
            "ERROR call to https://sso.example.org failed: x509: certificate has expired",
            "sso.example.org fails the TLS",
        ),
        ("ERROR write /var/lib/orders/wal.log: no space left on device", "/var/lib/orders/wal.log is full"),
        ("WARNING Failed password for admin from 203.0.113.9 port 22", "203.0.113.9 is guessing passwords"),
        ("ERROR Out of memory: Killed process 812 (resizer)", "resizer runs out of memory"),
    ],
)
def test_the_cause_is_named_and_an_innocent_deploy_is_not_blamed(tmp_path, repo, line, named):
    repo.commit("Start", {"app.py": "TITLE = 'Shop'\n"})
    repo.commit("Rename the shop", {"app.py": "TITLE = 'Store'\n"}, at=ONSET - timedelta(minutes=5))
    log = write_log(tmp_path / "app.log", line, usual=CHRONIC)

    report = investigate(Incident(description="things are bad", use_lab=False), repo=repo.path, logs=[log])

    assert named in report.root_cause.summary
    assert (report.root_cause.commit, report.fix, report.rollback) == (None, None, None)
    assert [h.verdict for h in report.hypotheses if "mailbox" in h.claim] == ["refuted"]
    outputs = {receipt.id: receipt.output for receipt in report.receipts}
    assert report.root_cause.evidence
    assert all(evidence.quote in outputs[evidence.receipt] for evidence in report.evidence)


def test_it_asks_why_down_to_the_sender(tmp_path):
    log = write_log(
        tmp_path / "worker.log",
        "WARNING oversized message size=48000000 sender=catalog-sync",
        "ERROR Out of memory: Killed process 812 (consumer)",
    )

    report = investigate("the consumer keeps restarting", logs=[log])

    by_id = {hypothesis.id: hypothesis for hypothesis in report.hypotheses}
    sender = by_id[report.root_cause.hypothesis]
    assert sender.claim == "These come from catalog-sync."
    assert "oversized" in by_id[sender.parent].claim
    assert "runs out of memory" in by_id[by_id[sender.parent].parent].claim
    assert [note.applies for note in report.confidence.notes if note.term == "f"] == [False]


def test_a_gitops_commit_that_set_the_failing_host_is_the_deeper_cause(tmp_path, repo):
    repo.commit("Start", {"orders.yaml": "cache: cache-a.prod.internal\n"})
    repo.commit("Move the cache", {"orders.yaml": "cache: cache-b.prod.internal\n"}, at=ONSET - timedelta(minutes=3))
    log = write_log(tmp_path / "app.log", "ERROR cannot connect to cache-b.prod.internal:6379")

    report = investigate("orders fail", logs=[log], further_repos=[repo.path])

    assert "Move the cache" in report.root_cause.summary
    assert report.timeline[-1].summary.endswith("Move the cache")


def test_an_error_that_occurs_all_day_is_no_fault(tmp_path):
    usual = (*["INFO order placed"] * 9, CHRONIC[1])
    report = investigate("orders are failing", logs=[write_log(tmp_path / "app.log", usual=usual)])

    assert (report.outcome, report.root_cause, report.suspects) == ("no_fault", None, [])
    assert report.narrative[0].evidence


def test_an_all_day_error_counts_when_it_is_the_one_described(tmp_path):
    usual = (*["INFO order placed"] * 9, "ERROR newsletter export: write /srv/out: no space left on device")
    report = investigate("the newsletter export has no space", logs=[write_log(tmp_path / "app.log", usual=usual)])

    assert "/srv/out is full" in report.root_cause.summary


@pytest.mark.parametrize(
    ("incident", "why"),
    [
        (Incident(description="orders are failing", since=ONSET + timedelta(days=1)), "No logs cover the time"),
        (Incident(description="the billing service is down"), "never mention billing"),
    ],
)
def test_no_health_is_claimed_for_what_the_logs_do_not_cover(tmp_path, incident, why):
    report = investigate(incident, logs=[write_log(tmp_path / "app.log")])

    assert report.outcome == "inconclusive"
    assert any(why in gap.why for gap in report.gaps)


def test_with_no_source_there_is_a_gap_and_no_citation():
    report = investigate("everything is down")

    assert (report.outcome, report.evidence) == ("inconclusive", [])
    assert [gap.what for gap in report.gaps] == ["No telemetry"]


def test_a_secret_in_a_log_is_stored_nowhere(tmp_path, inquest_home):
    log = write_log(
        tmp_path / "app.log", "ERROR cannot connect to postgres://app:hunter2xyz@db.prod.internal:5432/shop"
    )

    report = investigate("orders fail", logs=[log])

    assert "db.prod.internal" in report.root_cause.summary
    stored = b"".join(file.read_bytes() for file in inquest_home.rglob("*") if file.is_file())
    assert b"db.prod.internal" in stored
    assert b"hunter2xyz" not in stored


@pytest.mark.parametrize("example", ["'due 2026-03-01, thank you'", "due 2019-11-05"])
def test_a_date_in_an_example_is_not_the_start(tmp_path, example):
    log = write_log(tmp_path / "app.log", "ERROR no space left on device")
    window = investigate(f"It can't save notes such as {example}", logs=[log]).window
    assert (window.since, window.basis) == (ONSET, "data")
