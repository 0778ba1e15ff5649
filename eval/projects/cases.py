"""Builds and grades each kind of project."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.cases import Case, Expectation
from harness.grading import Grade, grade
from harness.histories import git, play_history
from harness.running import Investigation, investigate, run_inquest
from harness.staging import LOGS_BEGIN, load_service, staged_case
from paystream.builder.build import cases_of
from paystream.builder.scenario import load_scenarios
from tests.support.lab import BASE_IMAGE, docker_engine
from tests.support.postgres import PostgresServer
from tests.support.waiting import free_port, require_program, wait_until

HERE = Path(__file__).parent
PAYSTREAM_SCENARIO = "pool-exhaustion"


def monorepo() -> Grade:
    """Inquest gets a URL and a log. It must find the services, their test servers and the deployed tag itself."""
    service = load_service(HERE / "monorepo")
    deployed = service.releases[-1]
    with _servers() as addresses, tempfile.TemporaryDirectory() as scratch:
        case = staged_case(service, "django", addresses)
        config = f"--config={scratch}/inquest.toml"
        path = {"PATH": os.pathsep.join([os.environ["PATH"], str(Path(require_program("postgres")).parent)])}
        init = run_inquest(["init", (case.folder / "repo").as_uri(), "--logs=service.log", config], case.folder)
        if init.error:
            return grade(case, Investigation(None, init.seconds, init.error))
        found = investigate(case.model_copy(update={"args": [config], "requirements": []}), path)
        case.args += ["--revision", deployed]
        case.test_command, case.variables = "python -m pytest services/checkout", service.environment | addresses
        case.expect.service = "checkout"
        result = grade(case, found)
    result.seconds += init.seconds
    is_deployed = found.report is not None and found.report.revision == git(case.folder / "repo", "rev-parse", deployed)
    result.check("revision", is_deployed, f"did not investigate {deployed}")
    return result


def bump(fault: str) -> Grade:
    case = staged_case(load_service(HERE / "updater"), fault)
    return grade(case, investigate(case))


def node() -> Grade:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(HERE / "cart", Path(scratch, "cart")))
        culprit = play_history(folder / "history.yaml", folder / "repo", LOGS_BEGIN, "node")
        case = Case(
            folder=folder,
            id="node",
            description="Three for two takes the wrong item off",
            args=["--repo", "repo"],
            repro="repro.js",
            test_command="node --test",
            hidden_test="hidden.js",
            hidden_test_folder="test",
            expect=Expectation(outcome="root_cause", commit=culprit, files=["src/prices.js"], fix=True),
        )
        return grade(case, investigate(case))


def paystream_in_bubblewrap() -> Grade:
    case = _paystream_case()
    return grade(case, investigate(case, {"INQUEST_SANDBOX": "bubblewrap"}))


def paystream_in_docker() -> Grade:
    case = _paystream_case()
    with docker_engine() as address, tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "inquest.toml")
        config.write_text(f'[projects.paystream.lab]\nimage = "{BASE_IMAGE}"\n')
        case.args += ["--config", str(config)]
        return grade(case, investigate(case, {"INQUEST_SANDBOX": "docker", "DOCKER_HOST": address}))


def _paystream_case() -> Case:
    return cases_of(next(each for each in load_scenarios() if each.folder.name == PAYSTREAM_SCENARIO))[0]


@contextmanager
def _servers() -> Iterator[dict[str, str]]:
    """Production's PostgreSQL and Redis, which the grader uses too. Inquest is never told of them."""
    port = str(free_port())
    redis = [require_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with PostgresServer() as postgres, subprocess.Popen(redis, stdout=subprocess.DEVNULL) as cache:
        try:
            wait_until(
                lambda: not subprocess.run(["redis-cli", "-p", port, "ping"], capture_output=True).returncode, "Redis"
            )
            database = {
                "DB_HOST": "127.0.0.1",
                "DB_PORT": str(postgres.port),
                "DB_NAME": "postgres",
                "DB_USER": "postgres",
            }
            yield {**database, "CACHE_URL": f"redis://127.0.0.1:{port}/1"}
        finally:
            cache.terminate()
