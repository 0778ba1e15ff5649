"""Kills workers, a server and the database while investigations run and actions are approved."""

import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from harness.options import progress
from inquest.domain.evaluation import Figure
from team.cluster import Cluster
from team.effects import Effects
from tests.support.broken_shop import DESCRIPTION
from tests.support.held_model import HeldModel
from tests.support.server import InquestServer
from tests.support.waiting import wait_until

_SETTINGS = "[server]\nlease_seconds = 10\nconcurrency = 3"
_PATIENCE_SECONDS = 900
_QUIET_SECONDS = 1.5

Stored = dict[str, Any]


def measure(cluster: Cluster, runs: int) -> list[Figure]:
    effects, model = Effects(cluster, _SETTINGS), cluster.add_model()
    model.hold()
    workers = [cluster.add_worker() for _ in range(3)]
    doomed, survivor = (cluster.add_server("--no-work") for _ in range(2))
    with_offers = [doomed.start(DESCRIPTION, project="shop"), doomed.start("Logins fail", project="attacked")]
    others = [(doomed, survivor)[n % 2].start(f"{DESCRIPTION} (report {n})") for n in range(runs - len(with_offers))]
    ids = with_offers + others
    threads = ThreadPoolExecutor(runs)
    watching = [threads.submit(_watch, [doomed, survivor], id_) for id_ in ids]
    model.release()
    with _while_callers_wait(model, survivor, at_rest=1):
        progress("Killing a worker and a server")
        workers.pop(0).kill()
        doomed.kill()
    workers.append(cluster.add_worker())
    with _while_callers_wait(model, survivor, at_rest=runs // 4, callers_live=True):
        progress("Crashing the database")
        cluster.postgres.stop()
    cluster.postgres.start()
    with _while_callers_wait(model, survivor, at_rest=runs // 2):
        progress("Killing another worker")
        workers.pop(0).kill()
    watched = [future.result() for future in watching]

    progress("Approving each offer twice, and killing every worker in the middle of the actions")
    for id_ in with_offers * 2:
        threads.submit(_approve, survivor, id_)
    wait_until(lambda: effects.have_begun, "both actions")
    for worker in workers:
        worker.kill()
    effects.released.set()
    cluster.add_worker()
    finished = [survivor.finished(id_) for id_ in ids]
    traces = [survivor.api.get(f"/investigations/{id_}/trace").json() for id_ in ids]
    return _figures(finished, watched, traces, model, effects)


@contextmanager
def _while_callers_wait(
    model: HeldModel, server: InquestServer, at_rest: int, callers_live: bool = False
) -> Iterator[None]:
    """Hold the model, so that each call is clearly either finished or still under way when the fault strikes."""

    def is_time() -> bool:
        totals = [server.api.get(f"/investigations?status={status}").json() for status in ("done", "awaiting_approval")]
        time.sleep(0.2)
        return bool(model.answered) and sum(page.get("total", 0) for page in totals) >= at_rest

    wait_until(is_time, f"{at_rest} finished investigations", _PATIENCE_SECONDS)
    model.hold()
    wait_until(lambda: model.held, "a model call", _PATIENCE_SECONDS)
    time.sleep(_QUIET_SECONDS)
    try:
        yield
    finally:
        model.release(callers_live=callers_live)


def _watch(servers: list[InquestServer], investigation_id: str) -> list[Stored]:
    """As a browser behind a load balancer does: on a broken stream, resume from the last id on any server."""
    seen: list[Stored] = []
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        for server in servers:
            with suppress(httpx.HTTPError):
                for stored in server.events(investigation_id, after=seen[-1]["id"] if seen else 0):
                    seen += [stored]
                return seen
        time.sleep(0.5)
    return seen


def _approve(server: InquestServer, investigation_id: str) -> None:
    url = f"/investigations/{investigation_id}"
    if offer := server.api.get(url).json()["report"]["offer"]:
        server.api.post(f"{url}/approve", json={"digest": offer["digest"]}).raise_for_status()


def _figures(
    finished: list[Stored], watched: list[list[Stored]], traces: list[list[Stored]], model: HeldModel, effects: Effects
) -> list[Figure]:
    runs = len(finished)
    takeovers = sum("died" in stored["event"].get("detail", "") for trace in traces for stored in trace)
    kinds = [Counter(stored["event"]["type"] for stored in trace) for trace in traces]
    whole = [
        seen == trace[: len(seen)]
        and [stored["id"] for stored in trace] == list(range(1, len(trace) + 1))
        and seen[-1]["event"].get("status") in ("done", "awaiting_approval")
        for seen, trace in zip(watched, traces, strict=True)
    ]
    return [
        Figure(
            name="Investigations finished through faults",
            value=sum(
                item["status"] == "done" and kind["report"] == 1 for item, kind in zip(finished, kinds, strict=True)
            ),
            out_of=runs,
            target=runs,
            method="Two servers and three workers on PostgreSQL; workers and a server get `kill -9`, and the "
            f"database crashes once. {takeovers} runs were taken over. Counted when done with exactly one report.",
        ),
        Figure(
            name="Event streams whole through faults",
            value=sum(whole),
            out_of=runs,
            target=runs,
            method="A watcher of each run, moving to the other server, saw exactly the stored events, without holes.",
        ),
        Figure(
            name="Finished model calls repeated",
            value=model.repeats,
            out_of=model.answered,
            target=0,
            better="lower",
            method="Requests that the scripted model had already answered. Calls under way at a kill are sent again.",
        ),
        Figure(
            name="Approved actions carried out once",
            value=effects.counts.count(1),
            out_of=2,
            target=2,
            method="A pull request and a remediation are each approved twice, and their workers killed after the "
            "effect but before the answer. Counted at the local stand-ins for GitHub and a firewall.",
        ),
    ]
