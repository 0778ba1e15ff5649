"""Commands: what may be proposed, and running one with real processes."""

import sys
from datetime import UTC, datetime, timedelta

import pytest

from inquest.actions.catalogue import offer_command, suiting_commands
from inquest.actions.command import environment_for, run_command
from inquest.domain.errors import BadInputError, ConflictError
from inquest.domain.evidence import Evidence
from inquest.domain.incident import Incident
from inquest.domain.report import RootCause
from inquest.service import audit, decisions, investigations, ownership
from inquest.service.execution import Execution
from inquest.settings.config import load_config
from inquest.settings.project import Project
from inquest.settings.remediation import Command, RemediationSettings
from tests.support.approving import HARMLESS_CATALOGUE, approve
from tests.support.investigating import ENGINEER, ONSET, investigation_of, write_log
from tests.support.server import InquestProcess
from tests.support.waiting import wait_until

GUESS = "WARNING Failed password for admin from 203.0.113.9 port 22"
BLOCK = Command(
    title="Block {address}", run=["block", "{address}"], causes=["traffic"], never={"address": ["10.0.0.0/8"]}
)
RESTART = Command(title="Restart", run=["restart", "{deployment}"], causes=["service"], only={"deployment": ["web*"]})


def offered(command, value, quote=None):
    cause = RootCause(summary="It is bad.", standing="corroborated", subjects={command.arguments[0]: value})
    evidence = Evidence(id="E1", claim="", quote=quote or f"from {value}: refused", receipt="R1", how_to_see="")
    return offer_command(command, cause, [evidence], executable=True).command


@pytest.mark.parametrize(
    ("command", "value"),
    [
        *((BLOCK, value) for value in ("1.2.3.4; rm -rf /", "1.2.3.4\n", "0.0.0.0/0", "0.0.0.0", "127.0.0.1", "-F")),
        *((BLOCK, value) for value in ("fe80::1%$(id)", "10.1.2.3", "::ffff:10.1.2.3")),
        *((RESTART, value) for value in ("web --all", "web`id`", "web/../x", "web\n", "--all", "database")),
    ],
)
def test_a_value_of_the_wrong_type_or_outside_the_limits_reaches_no_command(command, value):
    with pytest.raises(BadInputError, match=r"that a command may take|does not allow"):
        offered(command, value)


def test_a_value_must_stand_whole_in_the_evidence():
    assert offered(BLOCK, "1.2.3.4", "from 1.2.3.4:5511") == ["block", "1.2.3.4"]
    assert offered(RESTART, "web", "Pod shop/web-7d9f8b6c5-x2k4p is sick.") == ["restart", "web"]
    for command, value, quote in [(BLOCK, "1.2.3.4", "11.2.3.4 and 1.2.3.45"), (RESTART, "web", "web-admin is sick")]:
        with pytest.raises(BadInputError, match="none of the evidence"):
            offered(command, value, quote)


def test_a_rollout_is_rolled_back_but_a_changed_config_map_is_not():
    def titles(**subjects):
        subjects |= {"namespace": "shop", "deployment": "web"}
        cause = RootCause(summary="", standing="corroborated", kind="change", subjects=subjects)
        return [command.title for command in suiting_commands(RemediationSettings(), cause)]

    assert (titles(), titles(setting="web-config")) == (["Roll back {deployment}"], [])


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"execute": True}, "needs a catalogue"),
        ({"commands": {"x": {"title": "X", "causes": ["other"], "run": ["{host}"]}}}, "must be fixed"),
        ({"commands": {"x": {"title": "X", "causes": ["other"], "run": ["x", "{path}"]}}}, "not an argument"),
    ],
)
def test_an_unsafe_catalogue_is_refused(table, said):
    with pytest.raises(ValueError, match=said):
        RemediationSettings.model_validate(table)


def test_a_command_gets_only_its_own_credentials_and_cannot_show_them(monkeypatch):
    monkeypatch.setenv("READER", "the-reading-credential")
    monkeypatch.setenv("WRITER", "the-writing-credential")
    sources = {"loki": {"url": "http://loki.example.com", "token_env": "READER"}}
    project = Project(sources=sources, remediation={"secret_env": ["WRITER"]})

    output = run_command(["env"], environment_for(project, "env"), 120).output

    assert {line.partition("=")[0] for line in output.splitlines()} == {"HOME", "PATH", "WRITER"}
    assert "credential" not in output
    with pytest.raises(BadInputError, match="READER is also a source's"):
        environment_for(Project(sources=sources, remediation={"secret_env": ["READER"]}), "env")


def test_a_command_that_hangs_is_stopped():
    result = run_command(["sleep", "600"], environment_for(Project(), "sleep"), 0.05)
    assert (result.succeeded, result.summary) == (False, "sleep 600 was stopped after 0.05 s.")


class Firewall:
    """A project under attack, whose one command records its arguments and then runs `then`."""

    def __init__(self, folder, then=""):
        self.log = write_log(folder / "app.log", GUESS)
        self._calls, self.file = folder / "calls", folder / "inquest.toml"
        script = folder / "block.py"
        record = f"print(sys.argv[1:], file=open({str(self._calls)!r}, 'a'), flush=True)"
        script.write_text(f"import os, sys\n{record}\n{then}")
        self.file.write_text(f"""
            [projects.default]
            logs = ["app.log"]
            remediation.execute = true
            remediation.recheck_seconds = 0
            [projects.default.remediation.commands.block]
            title = "Block {{address}}"
            causes = ["traffic"]
            run = ["{sys.executable}", "{script}", "{{address}}"]
        """)

    @property
    def calls(self):
        return self._calls.read_text().splitlines() if self._calls.exists() else []

    def investigation(self):
        return investigation_of("logins fail", load_config(self.file))

    def log_ahead(self, line):
        """Stands for what is logged after the command, whenever that runs."""
        with self.log.open("a") as log:
            log.write(f"{(datetime.now(UTC) + timedelta(hours=1)):%Y-%m-%dT%H:%M:%SZ} {line}\n")


def test_by_default_a_command_is_only_shown(tmp_path):
    with investigation_of("logins fail", logs=[write_log(tmp_path / "app.log", GUESS)]) as (context, started):
        investigation = investigations.get(context, started)
        offer = investigation.report.offer
        assert (investigation.status, offer.executable) == ("done", False)
        assert " ".join(offer.command) == "iptables --insert INPUT --source 203.0.113.9 --jump DROP"
        with pytest.raises(ConflictError):
            decisions.decide(context, ENGINEER, started, approved=True, digest=offer.digest)


@pytest.mark.parametrize(("later", "symptom"), [("INFO order placed", "gone"), (GUESS, "persists"), (None, "unknown")])
def test_an_approved_command_runs_once_and_the_symptom_is_checked_again(tmp_path, later, symptom):
    firewall = Firewall(tmp_path, "print('blocked')")
    with firewall.investigation() as (context, started):
        assert firewall.calls == []
        if later:
            firewall.log_ahead(later)

        approve(context, started)
        done = approve(context, started)

        assert (done.status, done.action.output, done.action.symptom) == ("done", "blocked", symptom)
        assert firewall.calls == ["['203.0.113.9']"]
        assert [(entry.user, entry.action) for entry in audit.entries(context, ENGINEER)] == [
            ("engineer", "action succeeded"),
            ("engineer", "approve"),
        ]


def test_a_symptom_in_a_metric_is_checked_in_that_metric(tmp_path):
    metrics = tmp_path / "metrics.csv"
    rows = [
        f"{(ONSET + timedelta(minutes=minute)).isoformat()},{service},error_rate,{value + minute % 3 / 1000}\n"
        for minute in range(-60, 20)
        for service, value in {"cart": 0.01, "checkout": 0.4 if minute >= 0 else 0.01}.items()
    ]
    metrics.write_text("".join(["time,service,metric,value\n", *rows]))
    incident = Incident(description="checkout returns errors", since=ONSET)
    with investigation_of(incident, metrics=[metrics], remediation=HARMLESS_CATALOGUE) as (context, started):
        with metrics.open("a") as file:
            file.write(f"{(datetime.now(UTC) + timedelta(hours=1)).isoformat()},checkout,error_rate,0.02\n")
        action = approve(context, started).action
    assert action.symptom == "gone", action.summary
    assert "is 0.02, against 0.401" in action.summary


def test_a_command_that_failed_is_not_run_again(tmp_path):
    firewall = Firewall(tmp_path, "sys.exit('no such chain')")
    with firewall.investigation() as (context, started):
        approve(context, started)
        action = approve(context, started).action
    assert (action.succeeded, action.output, len(firewall.calls)) == (False, "no such chain", 1)


def test_permission_that_was_withdrawn_after_the_report_stays_withdrawn(tmp_path):
    firewall = Firewall(tmp_path)
    with firewall.investigation() as (context, started):
        context.config.projects["default"].remediation.execute = False
        assert "no longer allows" in approve(context, started).action.summary
    assert firewall.calls == []


def test_a_crash_while_the_command_runs_does_not_run_it_again(tmp_path, inquest_home):
    release = tmp_path / "release"
    firewall = Firewall(tmp_path, f"import time\nwhile not os.path.exists({str(release)!r}): time.sleep(0.05)")
    with firewall.investigation() as (context, started):
        with InquestProcess("approve", started, "--config", firewall.file, home=inquest_home) as approval:
            try:
                wait_until(lambda: firewall.calls, "the command to start")
                approval.kill()
            finally:
                release.touch()
        ownership.requeue_abandoned(context)
        Execution(context, started).run()
        action = approve(context, started).action
    assert (action.succeeded, len(firewall.calls)) == (False, 1)
    assert "its result is unknown" in action.summary
