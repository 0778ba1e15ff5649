"""Runs the installed `inquest` command as a user would, with a home of its own so that no case remembers another."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from harness.cache import interpreter_with
from harness.cases import Case
from inquest.domain.report import Report

INQUEST = Path(sys.executable).with_name("inquest")
TIMEOUT_SECONDS = 1800


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    error: str = ""
    """Empty when the command exited with 0."""


@dataclass(frozen=True)
class Investigation:
    report: Report | None
    seconds: float
    error: str = ""


def run_inquest(arguments: Sequence[str], folder: Path, variables: Mapping[str, str] | None = None) -> Finished:
    with tempfile.TemporaryDirectory(prefix="inquest-eval-") as home:
        environment = {**os.environ, "INQUEST_HOME": home, "INQUEST_DATABASE_URL": "", **(variables or {})}
        started = time.monotonic()
        try:
            done = subprocess.run(
                [INQUEST, *arguments],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return Finished("", TIMEOUT_SECONDS, f"no answer in {TIMEOUT_SECONDS} s")
        seconds = time.monotonic() - started
    last_line = done.stderr.strip().rpartition("\n")[2]
    return Finished(done.stdout, seconds, f"exit status {done.returncode}: {last_line}" if done.returncode else "")


def investigate(case: Case, variables: Mapping[str, str] | None = None) -> Investigation:
    arguments = ["investigate", *case.args, "--json"]
    if case.repro:
        arguments += ["--repro", case.repro]
    if case.test_command:
        arguments += ["--test-command", case.test_command]
    if case.requirements and not case.requirements_file:
        arguments += ["--python", str(interpreter_with(case.requirements))]
    finished = run_inquest([*arguments, "--", case.description], case.folder, variables)
    if finished.error:
        return Investigation(None, finished.seconds, finished.error)
    try:
        return Investigation(Report.model_validate_json(finished.output), finished.seconds)
    except ValidationError as error:
        return Investigation(None, finished.seconds, f"the output is no report: {error.errors()[0]['msg']}")
