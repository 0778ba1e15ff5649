"""The cases themselves are sound, whatever Inquest makes of them."""

import json
import subprocess

import pytest

from harness.cache import interpreter_with
from paystream.builder.build import cases_of, requirements
from paystream.builder.history import export, revisions_of
from paystream.builder.scenario import load_scenarios

SCENARIOS = {scenario.name: scenario for scenario in load_scenarios()}
BUGS = [name for name, scenario in SCENARIOS.items() if scenario.has_bug]


def failing_files(tree, folder, hidden_tests):
    tree = tree | {f"tests/test_hidden_{name}.py": text for name, text in hidden_tests.items()}
    command = [interpreter_with(requirements()), "-m", "pytest", "-q", "--tb=no"]
    done = subprocess.run(command, cwd=export(tree, folder), capture_output=True, text=True, env={})
    assert " passed" in done.stdout, done.stdout + done.stderr
    lines = done.stdout.splitlines()
    return {line.split()[1].partition("::")[0] for line in lines if line.startswith(("FAILED", "ERROR"))}


def hidden_test(name):
    return (SCENARIOS[name].folder / "hidden_test.py").read_text("utf-8")


def test_there_are_eight_bugs_in_two_phrasings_three_outside_causes_and_four_healthy_days():
    assert [set(SCENARIOS[name].descriptions) for name in BUGS] == [{"precise", "vague"}] * 8
    assert (len(SCENARIOS), sum(scenario.is_healthy for scenario in SCENARIOS.values())) == (15, 4)


@pytest.mark.parametrize("name", BUGS)
def test_the_culprit_ships_among_innocent_commits(name):
    revisions = revisions_of(SCENARIOS[name])
    released = revisions[-SCENARIOS[name].released_commits :]
    assert len(revisions) >= 30
    assert len(released) >= 5
    assert sum(revision.culprit for revision in released[:-1]) == 1


@pytest.mark.parametrize("name", BUGS)
def test_only_the_hidden_test_notices_the_bug(name, tmp_path):
    deployed = revisions_of(SCENARIOS[name])[-1].tree
    assert failing_files(deployed, tmp_path, {"bug": hidden_test(name)}) == {"tests/test_hidden_bug.py"}


@pytest.mark.parametrize("name", ["healthy-deploy", "healthy-refactor"])
def test_healthy_code_passes_every_hidden_test(name, tmp_path):
    hidden_tests = {str(number): hidden_test(bug) for number, bug in enumerate(BUGS)}
    assert failing_files(revisions_of(SCENARIOS[name])[-1].tree, tmp_path, hidden_tests) == set()


def test_a_built_case_logs_its_fault_after_the_deploy_and_does_not_hold_its_answer():
    scenario = SCENARIOS["null-webhook"]
    case = cases_of(scenario)[0]
    log = (case.folder / "logs/app.log").read_text("utf-8")
    records = [json.loads(line) for line in log.splitlines()]
    times = [record["time"] for record in records]
    crashes = [record for record in records if record["message"] == "unhandled error"]

    assert times == sorted(times)
    assert crashes[0]["time"] > scenario.deployed_at.isoformat()
    assert 'File "/srv/paystream/app/webhooks.py"' in crashes[0]["exception"]
    assert any(record["level"] == "ERROR" and record["time"] < scenario.deployed_at.isoformat() for record in records)
    assert "recorder" not in log
    assert case.expect.commit[:7] not in log
    assert scenario.name not in str(case.folder)
    assert not list(case.folder.rglob("*hidden*"))
