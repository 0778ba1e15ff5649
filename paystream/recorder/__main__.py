"""Takes a plan as JSON, and writes app.log and syslog."""

import asyncio
import io
import json
import random
import sys
import sysconfig
import uuid
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

from paystream.recorder.cardgate import Cardgate
from paystream.recorder.clock import Clock
from paystream.recorder.day import Day, Plan
from paystream.recorder.host import Host
from paystream.recorder.seed import seed


def record(plan: Plan) -> None:
    chance, ids = random.Random(plan.seed), random.Random(f"ids of {plan.seed}")
    patch("uuid.uuid4", lambda: uuid.UUID(int=ids.getrandbits(128), version=4)).start()
    clock = Clock(plan.start)
    first_release = Path(plan.releases[0])
    output, syslog = io.StringIO(), io.StringIO()
    host = Host(clock, Cardgate(clock, chance), first_release.with_name("paystream.db"), syslog)
    with redirect_stdout(output):
        host.deploy(first_release)
        seed(host.database, plan.earlier_payments, until=plan.start)
        asyncio.run(Day(plan, host, chance).run())

    logs = Path(plan.logs)
    logs.mkdir()
    (logs / "app.log").write_text(with_production_paths(output.getvalue(), plan), "utf-8")
    (logs / "syslog").write_text(syslog.getvalue(), "utf-8")


def with_production_paths(log: str, plan: Plan) -> str:
    version = sysconfig.get_python_version()
    places = dict.fromkeys(plan.releases, "/srv/paystream")
    places[sysconfig.get_path("purelib")] = f"/opt/venv/lib/python{version}/site-packages"
    places[sysconfig.get_path("stdlib")] = f"/usr/lib/python{version}"
    for here, there in places.items():
        log = log.replace(here, there)
    return log


record(Plan(**json.loads(sys.argv[1])))
