"""Schemathesis sends generated requests to every documented route."""

import json
import subprocess

import tomlkit

from harness.cache import interpreter_with
from harness.options import progress
from inquest.domain.errors import InquestError
from inquest.domain.evaluation import Figure
from team.cluster import Cluster
from tests.support.broken_shop import DESCRIPTION
from tests.support.server import InquestServer
from tests.support.waiting import wait_until

_ALERT_SECRET = "the-senders-secret"


def measure(cluster: Cluster, examples: int) -> list[Figure]:
    orders = cluster.home / "orders.csv"
    orders.write_text("store,date,orders\nNorth,2026-03-01,5\nSouth,2026-03-01,7\n")
    cluster.configure(f'[projects.logs.ask]\ndata = ["{orders}"]\n[knowledge]\nembeddings = "off"')
    cluster.variables["INQUEST_ALERT_SECRET"] = _ALERT_SECRET
    worker, server = cluster.add_worker(), cluster.add_server("--no-work")
    settings = cluster.home / "schemathesis.toml"
    headers = {"Authorization": f"Bearer {_ALERT_SECRET}"}
    settings.write_text(tomlkit.dumps({"headers": headers, "parameters": _ids_that_exist(server)}))
    # With no worker, what Schemathesis starts stays queued. So its streams would never end: they get the finished run.
    worker.stop()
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
            method="Answers of 500 or above in the server's log, over its coverage and fuzzing phases, on PostgreSQL. "
            "Paths name an investigation, a postmortem, a note and a remembered incident that exist.",
        )
    ]


def _ids_that_exist(server: InquestServer) -> dict[str, str]:
    """Made-up ids would get no further than a 404. A postmortem shares its id with its investigation."""

    def create(path: str, **body: str) -> str:
        return str(server.api.post(path, json=body).raise_for_status().json()["id"])

    postmortem = create("/postmortems", account=f"{DESCRIPTION} since 12:46 on 2026-03-01.")
    wait_until(lambda: server.api.get(f"/postmortems/{postmortem}").json()["revision"], "the postmortem")
    return {
        "investigation_id": postmortem,
        "receipt_id": server.finished(postmortem)["report"]["receipts"][0]["id"],
        "entry_id": create("/knowledge/incidents", title="Slow", symptom="Checkout is slow", cause="A lost index"),
        "note_id": create("/knowledge/notes", text="Baskets may be empty"),
    }
