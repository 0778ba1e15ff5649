"""Stages an incident: plays a service's history, then runs its releases one after the other and keeps their log."""

import subprocess
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml
from pydantic import BaseModel

from harness import histories
from harness.cache import cached_folder, interpreter_with, requirements_in
from harness.cases import Case, Expectation, load_case
from inquest.domain.errors import InquestError

LOGS_BEGIN = datetime(2026, 5, 12, 7, tzinfo=UTC)
RELEASE_RUNS_FOR = timedelta(hours=2)
CLOCK = "time-machine==2.16.0"


class Fault(BaseModel):
    description: str
    files: list[str]
    summary: list[str] = []
    hidden_test: str


class Service(BaseModel):
    """The `service.yaml` of a folder that also holds a `history.yaml` and a `traffic.py`."""

    folder: Path
    requirements: list[str]
    requirements_file: str | None = None
    releases: list[str]
    environment: dict[str, str] = {}
    pythonpath: str = "."
    hidden_test_folder: str = "tests"
    faults: dict[str, Fault]


def load_service(folder: Path) -> Service:
    return Service(folder=folder, **yaml.safe_load((folder / "service.yaml").read_text("utf-8")))


def staged_case(service: Service, fault: str, environment: Mapping[str, str] | None = None) -> Case:
    """`environment` reaches the running service, for addresses that are only known now."""

    def build(folder: Path) -> None:
        culprit = histories.play_history(service.folder / "history.yaml", folder / "repo", LOGS_BEGIN, fault)
        _run_releases(service, folder, environment or {})
        wanted = service.faults[fault]
        (folder / "hidden_test.py").write_text(wanted.hidden_test, "utf-8")
        Case(
            folder=folder,
            id=f"{service.folder.name}/{fault}",
            description=wanted.description,
            args=["--repo", "repo", "--logs", "service.log"],
            expect=Expectation(
                outcome="root_cause", commit=culprit, files=wanted.files, summary=wanted.summary, fix=True
            ),
            requirements=service.requirements,
            requirements_file=service.requirements_file,
            pythonpath=service.pythonpath,
            hidden_test="hidden_test.py",
            hidden_test_folder=service.hidden_test_folder,
        ).save()

    inputs = [service.folder, Path(__file__), Path(histories.__file__)]
    return load_case(cached_folder(f"{service.folder.name}-{fault}", inputs, build))


def _run_releases(service: Service, folder: Path, environment: Mapping[str, str]) -> None:
    with tempfile.TemporaryDirectory(prefix="srv-") as host, (folder / "service.log").open("wb") as log:
        for number, release in enumerate(service.releases):
            tree = histories.export(folder / "repo", release, Path(host, release))
            python = interpreter_with([*service.requirements, *requirements_in(tree, service.requirements_file), CLOCK])
            variables = {"PYTHONPATH": str(tree / service.pythonpath), "PYTHONUTF8": "1", "TZ": "UTC"}
            begins = LOGS_BEGIN + number * RELEASE_RUNS_FOR
            argv = [str(python), str(service.folder / "traffic.py"), begins.isoformat()]
            if subprocess.run(
                argv, cwd=tree, env={**variables, **service.environment, **environment}, stderr=log
            ).returncode:
                raise InquestError(f"{service.folder.name} {release} did not run; see {log.name}.")
