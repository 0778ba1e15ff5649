"""Builds a scenario once into the user's cache, under a name that does not give it away."""

import json
import subprocess
import tempfile
from pathlib import Path

from harness.cache import cached_folder, interpreter_with
from harness.cases import Case, Expectation
from paystream.builder.history import commit_times, export, revisions_of, write_repository
from paystream.builder.scenario import PAYSTREAM, Scenario

SOURCES = [PAYSTREAM / name for name in ("service", "history.toml", "builder", "recorder")]
RECORDER_REQUIREMENTS = ["time-machine==3.6.0"]


def requirements(file: str = "requirements-dev.txt") -> list[str]:
    lines = (PAYSTREAM / "service" / file).read_text("utf-8").splitlines()
    return [each for line in lines for each in (requirements(line[3:]) if line.startswith("-r ") else [line])]


def build(scenario: Scenario) -> Path:
    """A folder with `repo/` and `logs/`, and nothing that holds the answer."""
    inputs = [*SOURCES, scenario.folder / "scenario.toml"]
    return cached_folder("paystream", inputs, lambda folder: _build_into(folder, scenario))


def cases_of(scenario: Scenario) -> list[Case]:
    folder = build(scenario)
    arguments = ["--repo", "repo", "--logs", "logs", "--docs", "repo/docs"]
    if scenario.since:
        arguments += ["--since", scenario.since.isoformat()]
    expect = Expectation(
        outcome="no_fault" if scenario.is_healthy else "root_cause",
        commit=_culprit(scenario, folder / "repo"),
        files=scenario.files,
        fix=scenario.has_bug,
        blameless=not scenario.has_bug,
        evidence=scenario.evidence,
        summary=scenario.summary,
    )
    return [
        Case(
            folder=folder,
            id=case_id,
            description=description,
            args=arguments,
            expect=expect,
            requirements=requirements(),
            hidden_test=str(scenario.folder / "hidden_test.py") if scenario.has_bug else None,
            hidden_test_folder="tests",
        )
        for case_id, description in scenario.descriptions_by_case.items()
    ]


def _culprit(scenario: Scenario, repo: Path) -> str | None:
    shas = subprocess.check_output(["git", "rev-list", "--reverse", "main"], cwd=repo, text=True).split()
    return next((sha for sha, revision in zip(shas, revisions_of(scenario), strict=True) if revision.culprit), None)


def _build_into(folder: Path, scenario: Scenario) -> None:
    revisions = revisions_of(scenario)
    shas = write_repository(revisions, commit_times(scenario, len(revisions)), folder / "repo")
    released = [-1 - scenario.released_commits, -1] if scenario.released_commits else [-1]
    python = interpreter_with(requirements("requirements.txt") + RECORDER_REQUIREMENTS)
    with tempfile.TemporaryDirectory() as scratch:
        trees = [export(revisions[index].tree, Path(scratch).resolve() / shas[index][:7]) for index in released]
        plan = {
            "releases": [str(tree) for tree in trees],
            "logs": str(folder / "logs"),
            "seed": scenario.name,
            "deployed_at": scenario.deployed_at.timestamp(),
            "conditions": scenario.conditions,
            "earlier_payments": scenario.earlier_payments,
        }
        command = [str(python), "-B", "-m", "paystream.recorder", json.dumps(plan)]
        subprocess.run(command, cwd=PAYSTREAM.parent, env={"TZ": "UTC", "PYTHONUTF8": "1"}, check=True)
