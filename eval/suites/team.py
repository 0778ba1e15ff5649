"""Real servers and workers on a real PostgreSQL, under faults and load. The model is a scripted HTTP server."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.options import Options, progress
from inquest.domain.evaluation import Figure, Measurement
from team import faults, fuzzing, load
from team.cluster import Cluster
from tests.support.postgres import PostgresServer

TITLE = "Running for a team"


def run(options: Options) -> Measurement:
    quick = options.quick
    experiments: dict[str, Callable[[Cluster], list[Figure]]] = {
        "faults": lambda cluster: faults.measure(cluster, runs=30 if quick else 50),
        "watchers": load.measure_watchers,
        "long-life": lambda cluster: load.measure_long_life(cluster, runs=32 if quick else 200),
        "schemathesis": lambda cluster: fuzzing.measure(cluster, examples=5 if quick else 25),
    }
    figures: list[Figure] = []
    with PostgresServer() as postgres:
        for name in options.select(experiments):
            progress(f"Measuring {name}")
            with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), postgres) as cluster:
                figures += experiments[name](cluster)
    notes = [
        "Every process, the clients included, shares one machine. PostgreSQL runs without fsync, so its crash is that "
        "of the server's processes, not a loss of power.",
        "Faults strike while the model holds its answers back. A process that dies between receiving an answer and "
        "storing it asks again.",
    ]
    return Measurement(figures=figures, notes=notes)
