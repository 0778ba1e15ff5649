"""Many watchers, a long history, and a long life."""

import asyncio
import json
import statistics
import time
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import urlsplit

import psutil
import psycopg

from inquest.domain.evaluation import Figure
from team.cluster import Cluster
from tests.support.broken_shop import DESCRIPTION
from tests.support.held_model import HeldModel
from tests.support.server import InquestServer
from tests.support.waiting import wait_until

_CONCURRENT_RUNS = 8
_WATCHERS = 200
_HISTORY = 10_000
_REQUESTS = 40

_Arrival = tuple[float, bytes]


def measure_watchers(cluster: Cluster) -> list[Figure]:
    cluster.configure(f"[server]\nconcurrency = {_CONCURRENT_RUNS}")
    model = cluster.add_model()
    cluster.add_worker()
    server = cluster.add_server("--no-work")
    server.finished(server.start("A first run, which loads the program"))
    model.hold()
    ids = [server.start(f"{DESCRIPTION} (report {number})") for number in range(_CONCURRENT_RUNS)]
    wait_until(lambda: len(model.held) >= _CONCURRENT_RUNS, "every run to reach the model")
    watched = [ids[number % _CONCURRENT_RUNS] for number in range(_WATCHERS)]
    released, streams = asyncio.run(_watch_all(server, watched, model))
    traces = {id_: server.api.get(f"/investigations/{id_}/trace").json() for id_ in ids}
    received = [[(moment, json.loads(line[5:])) for moment, line in stream] for stream in streams]
    whole = sum([stored for _, stored in events] == traces[id_] for id_, events in zip(watched, received, strict=True))
    times = [
        (moment, datetime.fromisoformat(stored["time"]).timestamp()) for events in received for moment, stored in events
    ]
    delays = [moment - written for moment, written in times if written >= released]
    return [
        Figure(
            name="Watchers that missed nothing",
            value=whole,
            out_of=_WATCHERS,
            target=_WATCHERS,
            method=f"SSE streams from one server, over {_CONCURRENT_RUNS} runs at once in a separate worker.",
        ),
        Figure(
            name="Event delivery, 95th percentile",
            value=_p95_ms(delays),
            unit="ms",
            target=250,
            better="lower",
            method=f"From the worker's write to the watcher's read, over {len(delays):,} live deliveries.",
        ),
    ]


async def _watch_all(server: InquestServer, ids: list[str], model: HeldModel) -> tuple[float, list[list[_Arrival]]]:
    streams: list[list[_Arrival]] = [[] for _ in ids]
    async with asyncio.TaskGroup() as group:
        for id_, stream in zip(ids, streams, strict=True):
            group.create_task(_watch(server, id_, stream))
        while not all(streams):
            await asyncio.sleep(0.1)
        released = time.time()
        model.release()
    return released, streams


async def _watch(server: InquestServer, investigation_id: str, stream: list[_Arrival]) -> None:
    """On a bare socket: 200 full HTTP clients would take the processor from the server that they measure."""
    address = urlsplit(server.url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port, limit=1 << 22)
    request = (
        f"GET /api/investigations/{investigation_id}/events HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
    )
    writer.write(request.encode())
    async for line in reader:
        if line.startswith(b"data:"):
            stream.append((time.time(), line))
    writer.close()


def measure_long_life(cluster: Cluster, runs: int) -> list[Figure]:
    server = cluster.add_server()
    memory = []
    for first in range(0, runs, 4):
        for id_ in [server.start(f"{DESCRIPTION} (report {number})") for number in range(first, first + 4)]:
            assert server.finished(id_)["status"] == "done"
        memory.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
    quarter = len(memory) // 4
    early, late = statistics.median(memory[quarter : 2 * quarter]), statistics.median(memory[-quarter:])
    growth = Figure(
        name="Memory growth",
        value=round(100 * (late - early) / early, 1),
        unit="%",
        target=10,
        better="lower",
        method=f"One server does {runs} runs on a log, four at a time: its median resident size in the last quarter "
        f"({late:.0f} MiB) against the second ({early:.0f} MiB).",
    )
    _copy_history(cluster.url, _HISTORY - runs)
    assert server.api.get("/investigations").json()["total"] == _HISTORY
    queries = {"List": "", "Last page": f"offset={_HISTORY - 25}", "Search": "q=empty+baskets&status=done"}
    return [growth, *(_time_list(server, name, query) for name, query in queries.items())]


def _copy_history(url: str, copies: int) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            "INSERT INTO investigations SELECT (json_populate_record(original, json_build_object("
            "'id', 'copy' || n, 'created_at', original.created_at - n * interval '1 minute', 'hooks_due', null))).* "
            "FROM investigations AS original, generate_series(1, %s) AS n "
            "WHERE original.id = (SELECT min(id) FROM investigations)",
            [copies],
        )


def _time_list(server: InquestServer, name: str, query: str) -> Figure:
    answers = [server.api.get(f"/investigations?{query}").raise_for_status() for _ in range(_REQUESTS)]
    return Figure(
        name=f"{name} of {_HISTORY:,} investigations, 95th percentile",
        value=_p95_ms([answer.elapsed.total_seconds() for answer in answers]),
        unit="ms",
        target=100,
        better="lower",
        method=f"{_REQUESTS} requests over HTTP, on PostgreSQL. The history is filled with copies of one real run.",
    )


def _p95_ms(seconds: Sequence[float]) -> float:
    return round(1000 * statistics.quantiles(seconds, n=20)[-1], 1)
