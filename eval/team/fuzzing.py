"""Schemathesis sends generated requests to every documented route."""

import json
import subprocess

from harness.cache import interpreter_with
from harness.options import progress
from inquest.domain.errors import InquestError
from inquest.domain.evaluation import Figure
from team.cluster import Cluster
from tests.support.broken_shop import DESCRIPTION


def measure(cluster: Cluster, examples: int) -> list[Figure]:
    worker, server = cluster.add_worker(), cluster.add_server("--no-work")
    finished = server.finished(server.start(DESCRIPTION))["id"]
    # With no worker, what Schemathesis starts stays queued. So its streams would never end: they get the finished run.
    worker.stop()
    settings = cluster.home / "schemathesis.toml"
    settings.write_text(f'[parameters]\ninvestigation_id = "{finished}"\n')
    schemathesis = str(interpreter_with(["schemathesis>=4,<5"]).with_name("schemathesis"))
    reopening = "/(hints|cancel|retry)$"
    for selection in (f"--exclude-path-regex={reopening}", f"--include-path-regex={reopening}"):
        command = [
            *(schemathesis, f"--config-file={settings}", "run"),
            *(f"{server.url}/api/openapi.json", selection, "--checks=not_a_server_error", "--phases=coverage,fuzzing"),
            *(f"--max-examples={examples}", "--generation-deterministic", "--continue-on-failure"),
        ]
        done = subprocess.run(command, cwd=cluster.home, capture_output=True, text=True)
        if "Test cases" not in done.stdout:
            raise InquestError(f"Schemathesis did not run: {' '.join((done.stdout + done.stderr).split())[-400:]}")
        if done.returncode:
            progress(done.stdout)
    logged = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    statuses = [entry["status"] for entry in logged if entry["message"] == "Request"]
    return [
        Figure(
            name="Server errors under Schemathesis",
            value=sum(status >= 500 for status in statuses),
            out_of=len(statuses),
            target=0,
            better="lower",
            method="Answers of 500 or above in the server's log, over its coverage and fuzzing phases, on PostgreSQL.",
        )
    ]
