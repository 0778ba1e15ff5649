"""When the evidence alone may name a commit, and what a hint changes."""

from datetime import timedelta

import pytest

from inquest.domain.incident import Incident
from inquest.service import investigations
from inquest.service.workers import working
from tests.support.investigating import ENGINEER, ONSET, investigate, investigation_of, write_log
from tests.support.waiting import wait_until

WITHOUT_LAB = Incident(description="prices fail", use_lab=False)
TRACEBACK = """ERROR request failed
Traceback (most recent call last):
  File "/srv/app/shop/prices.py", line 2, in total
    return order["net_amount"]
KeyError: 'net_amount'"""


@pytest.fixture
def culprit(repo):
    repo.commit("Start", {"shop/prices.py": 'def total(order):\n    return order["amount"]\n'})
    repo.git("tag", "v1.0.0")
    sha = repo.commit("Tidy", {"shop/prices.py": 'def total(order):\n    return order["net_amount"]\n'})
    repo.commit("Greet", {"shop/hello.py": "TEXT = 'hello'\n"})
    repo.git("tag", "v1.1.0")
    return sha


def test_a_commit_that_wrote_the_failing_line_is_corroborated(tmp_path, repo, culprit):
    report = investigate(WITHOUT_LAB, repo=repo.path, logs=[write_log(tmp_path / "app.log", TRACEBACK)])

    cause = report.root_cause
    assert (cause.commit, cause.standing, cause.files) == (culprit, "corroborated", ["shop/prices.py"])
    assert report.suspects[0].commit == culprit
    assert any("taken to run HEAD" in assumption for assumption in report.assumptions)


def test_code_that_ran_for_months_is_not_blamed(tmp_path, repo):
    repo.commit("Start", {"README.md": "Shop\n"}, at=ONSET - timedelta(days=200))
    repo.commit("Add prices", {"shop/prices.py": 'def total(order):\n    return order["net_amount"]\n'})

    report = investigate(WITHOUT_LAB, repo=repo.path, logs=[write_log(tmp_path / "app.log", TRACEBACK)])

    assert (report.outcome, report.suspects[0].tied) == ("inconclusive", False)


def test_the_logged_release_is_the_revision_and_later_commits_are_no_suspects(tmp_path, repo, culprit):
    later = repo.commit("Round", {"shop/prices.py": 'def total(order):\n    return round(order["net_amount"])\n'})
    log = write_log(tmp_path / "app.log", TRACEBACK, usual=["INFO order placed release=1.1.0"])

    report = investigate(WITHOUT_LAB, repo=repo.path, logs=[log])

    assert report.revision == repo.git("rev-parse", "v1.1.0")
    assert report.root_cause.commit == culprit
    assert later not in [suspect.commit for suspect in report.suspects]


def test_a_hint_after_the_report_is_tested_in_a_new_version(tmp_path, repo):
    repo.commit("Start", {"schema.sql": "CREATE INDEX by_day ON orders (day);\n"})
    repo.commit("Slim the schema", {"schema.sql": "SELECT 1;\n"})
    sources = {"repo": repo.path, "logs": [write_log(tmp_path / "app.log")]}

    with investigation_of(WITHOUT_LAB, **sources) as (context, started), working(context):
        investigations.hint(context, ENGINEER, started, "the DBA changed an index last week")
        wait_until(lambda: investigations.get(context, started).status == "done", "the second report")
        report = investigations.report(context, started)

    [hint] = [hypothesis for hypothesis in report.hypotheses if hypothesis.origin == "hint"]
    assert (report.version, hint.verdict, report.root_cause) == (2, "supported", None)
    assert any("Slim the schema" in item.quote for item in report.evidence if item.id in hint.evidence)
