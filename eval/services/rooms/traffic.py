"""Serves the checked-out app over HTTP and uses it for two hours of a moved clock. It logs to standard error."""

import random
import sys
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import time_machine
from roomly.db import init_db
from werkzeug.serving import make_server
from wsgi import application

ROOMS = ["atlas", "borealis", "cedar"]
start = datetime.fromisoformat(sys.argv[1])
chance = random.Random(sys.argv[1])


def booking() -> dict[str, object]:
    hour = chance.choice([8, 9, 10, 11, 13, 14, 15, 16, 22, 23])
    begins = f"2026-05-{chance.randint(13, 29)}T{hour:02}:00"
    return {"who": f"u{chance.randint(10, 99)}", "start": begins, "hours": chance.randint(1, 3)}


def visit(port: int) -> None:
    room = chance.choice(ROOMS)
    pages = {
        "/healthz": 20,
        "/rooms": 10,
        f"/rooms/{room}": 20,
        f"/rooms/{room.upper()}?src=qr": 8,
        f"/rooms/{chance.choice([*ROOMS, 'delta'])}/usage": 12,
        f"/rooms/{room}/bookings": 22,
        "/calendar.ics": 4,
        "/calendar.ics?limit=all": 2,
        "/favicon.ico": 2,
    }
    [path] = chance.choices(list(pages), list(pages.values()))
    connection = HTTPConnection("127.0.0.1", port)
    if path.endswith("/bookings"):
        connection.request("POST", path, urlencode(booking()), {"Content-Type": "application/x-www-form-urlencoded"})
    else:
        connection.request("GET", path)
    with suppress(ConnectionError):
        connection.getresponse().read()
    connection.close()


if not Path(application.config["DATABASE"]).exists():
    with application.app_context():
        init_db()
server = make_server("127.0.0.1", 0, application)
threading.Thread(target=server.serve_forever, daemon=True).start()
with time_machine.travel(start) as clock:
    for _ in range(300):
        clock.shift(timedelta(seconds=chance.uniform(1, 45)))
        visit(server.server_port)
