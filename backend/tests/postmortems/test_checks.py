import json
import re
import subprocess

import pytest

from inquest.service.context import open_context
from inquest.settings.config import load_config
from inquest.settings.project import Project
from postmortems.incidents import load_incidents
from postmortems.judging import cases_of
from tests.support.blindness import MARKER, sightings
from tests.support.investigating import write_log
from tests.support.model_server import ModelServer, by_step, refusal
from tests.support.postmortems import ACCOUNT, FULL_DISK, recovered_log, write_postmortem
from tests.support.server import run_inquest

CASES = cases_of(load_incidents())


def write(account, config=None, **sources):
    with open_context(config or load_config()) as context:
        return write_postmortem(context, account, Project(**sources))


def section(written, heading):
    return written.markdown.partition(f"## {heading}\n")[2].partition("\n## ")[0].strip()


@pytest.mark.parametrize(
    "name",
    [
        "proxy-true-account-1",
        "slow-true-account-1",
        "schema-true-account-3",
        "pool-wrong-start-1",
        "upstream-wrong-cause-1",
        "setting-late-fix-1",
        "tiny-relapse-1",
        "certificate-all-day-error-1",
    ],
)
def test_an_account_fails_exactly_the_checks_that_it_should(name, tmp_path):
    written = CASES[name].write(tmp_path)
    assert CASES[name].faults(written) == []
    for heading in ("Summary", "Impact", "Cause", "Resolution"):
        for line in section(written, heading).splitlines():
            assert re.search(r"(?:\[E[\dE, ]+\]|\*\(reporter's statement\)\*)$", line)


def test_the_command_prints_the_contracts_json_and_its_evidence_can_be_seen_again(tmp_path, inquest_home):
    done = run_inquest("postmortem", ACCOUNT, "--logs", recovered_log(tmp_path / "my uploads.log"), "--json")
    written = json.loads(done.stdout)
    names = ["same_cause", "evidence_supports", "fix_worked", "times_match", "no_contradiction"]
    assert (written["level"], [check["name"] for check in written["checks"] if check["passed"]]) == ("High", names)
    assert (inquest_home / "postmortems/INC-001.md").read_text() == written["markdown"]
    assert "uploads failed for 20 minutes, from 14:00 UTC to 14:20 UTC" in written["markdown"]
    command, quote = re.search(r"again: `(sed .*)`\n\n```text\n(.*)", written["markdown"]).groups()
    assert subprocess.check_output(["sh", "-c", command], text=True).strip() == quote


def test_with_no_data_nothing_passes_and_the_document_still_comes():
    written = write(f"{ACCOUNT}. Who was paged?")
    assert (written.level, {(check.passed, check.made) for check in written.checks}) == ("Low", {(False, False)})
    assert "We don't know" in section(written, "Questions asked")
    assert "Collect logs" in section(written, "Action items")


def test_logs_that_end_while_it_fails_show_no_recovery(tmp_path):
    written = write(ACCOUNT, logs=[write_log(tmp_path / "uploads.log", FULL_DISK)])
    assert [check.name for check in written.checks if not check.made] == ["fix_worked"]
    assert "Confirm the recovery" in section(written, "Action items")


def test_healthy_logs_contradict_the_account(tmp_path):
    written = write(ACCOUNT, logs=[recovered_log(tmp_path / "uploads.log", "INFO [uploads] file stored")])
    assert written.level == "Low"
    assert "show no fault" in written.checks[-1].reason


def test_a_new_exception_is_no_rival_to_a_release_that_the_logs_do_not_record(tmp_path):
    trace = "ERROR [cart] failed\nTraceback (most recent call last):\n  File \"/a/b.py\", line 2, in f\nKeyError: 'x'"
    account = "cart failed from 14:00; we rolled back 2.8.1 at 14:20"
    written = write(account, logs=[recovered_log(tmp_path / "cart.log", trace)])
    assert [(check.name, check.made) for check in written.checks if not check.passed] == [("same_cause", False)]


def test_the_summary_shows_a_wrong_time_and_credits_no_fix_of_a_wrong_cause(tmp_path):
    trouble = 'level=error service=uploads msg="write failed" err="No space left on device"'
    account = "uploads failed from 13:20 because the certificate expired; we renewed it at 14:20"
    written = write(account, logs=[recovered_log(tmp_path / "uploads.log", trouble)])
    assert "The reported start is 13:20 UTC; the first failure is at 14:00 UTC" in section(written, "Summary")
    assert "may be chance" in section(written, "Summary")
    assert "What ended the failures" in section(written, "What we don't know")
    assert "write failed: No space left on device" in section(written, "Timeline")
    assert "times since" not in written.checks[0].reason + section(written, "Trace")


def test_an_account_in_another_zone_is_told_so(tmp_path):
    written = write(ACCOUNT.replace("14:", "16:"), logs=[recovered_log(tmp_path / "uploads.log")])
    assert "off by 2 hours; the account and the logs may be in different zones" in section(written, "Summary")


def test_a_failing_model_and_a_broken_template_are_listed(tmp_path):
    (tmp_path / "team.md.j2").write_text("{{ no_such_field }}")
    with ModelServer(refusal(400, "no")) as model:
        config = model.config()
        config.postmortems.template = tmp_path / "team.md.j2"
        written = write(ACCOUNT, config, logs=[recovered_log(tmp_path / "uploads.log")])
    assert written.level == "High"
    assert "read without the model" in section(written, "Limits of this analysis")
    assert "no_such_field" in section(written, "Limits of this analysis")


def test_a_model_sorts_the_reporters_words_and_cannot_add_any(tmp_path):
    replies = [{"symptom": "", "cause": cause, "fix": "", "recovery": ""} for cause in ("cosmic rays", "no disk left")]
    investigator = by_step()
    with ModelServer(lambda asked: replies.pop(0) if asked.wants("recovery") else investigator(asked)) as model:
        written = write("no disk left uploads sad 14:00", model.config(), logs=[recovered_log(tmp_path / "up.log")])
    assert "The reported cause is “no disk left”" in written.markdown


def test_a_teams_template_prints_logs_as_text_and_keeps_the_status(tmp_path):
    config = load_config()
    config.postmortems.template = tmp_path / "team.md.j2"
    config.postmortems.template.write_bytes(b"\xef\xbb\xbfLasted {{ duration }}.\r\n{{ impact | prose }}\r\n")
    log = recovered_log(tmp_path / "uploads.log", f"{FULL_DISK} ![x](http://example.com) password=hunter2hunter2")
    written = write(ACCOUNT, config, logs=[log])
    assert written.body.startswith("Lasted 20 minutes.\n")
    assert "Pending review" in written.markdown
    assert not re.search(r"!\[|hunter2", written.markdown)


@pytest.mark.parametrize("with_model", [False, True])
def test_the_claimed_fix_never_reaches_the_investigation(tmp_path, with_model):
    project = Project(logs=[recovered_log(tmp_path / "uploads.log")])
    account = ACCOUNT.replace("freed space", f"freed space with {MARKER}")
    assert sightings(tmp_path / "home", project, account, with_model=with_model) == []
