"""Feeds the checked-out worker's spool for two hours of a moved clock. It logs to standard error."""

import json
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

import time_machine
from parcels.worker import Worker, configure_logging

CITIES = ["Leeds", "Lyon", "Köln", "Porto", "Utrecht", "Malmö", "Łódź", "Plzeň"]
STREETS = ["1 Mill Lane", "22 Station Road", "8 Market Square", "140 Canal Street"]
CODES = {"PU": 5, "IT": 10, "OD": 5, "DL": 5, "DN": 4, "RT": 1, "XX": 1}
chance = random.Random(sys.argv[1])


def job() -> dict[str, object]:
    street = chance.choice(STREETS) if chance.random() > 0.04 else ""
    arguments = {
        "label.print": {"street": street, "city": chance.choice(CITIES)},
        "rate.quote": {"grams": chance.randint(50, 20000)},
        "tracking.update": {"code": chance.choices(list(CODES), list(CODES.values()))[0]},
    }
    task = chance.choice(list(arguments))
    parcel = f"P{chance.randint(100000, 999999)}"
    return {"id": chance.randbytes(6).hex(), "task": task, "kwargs": {"parcel": parcel, **arguments[task]}}


spool = Path("spool")
spool.mkdir()
configure_logging()
worker = Worker(spool)
with time_machine.travel(datetime.fromisoformat(sys.argv[1])) as clock:
    for number in range(300):
        clock.shift(timedelta(seconds=chance.uniform(1, 45)))
        (spool / f"{number}.json").write_text(json.dumps(job()))
        worker.drain()
