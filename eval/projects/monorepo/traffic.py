"""Serves the checkout service over HTTP and uses it for two hours of a moved clock. It logs to standard error."""

import os
import random
import sys
import threading
from datetime import datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path

import time_machine
from django.core.cache import cache
from django.core.management import call_command
from django.core.servers.basehttp import WSGIRequestHandler, WSGIServer
from django.core.wsgi import get_wsgi_application

os.environ["RELEASE"] = Path.cwd().name
chance = random.Random(sys.argv[1])
server = WSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
server.set_app(get_wsgi_application())
call_command("migrate", verbosity=0)
cache.clear()
threading.Thread(target=server.serve_forever, daemon=True).start()
with time_machine.travel(datetime.fromisoformat(sys.argv[1])) as clock:
    for _ in range(200):
        clock.shift(timedelta(seconds=chance.uniform(1, 65)))
        country = chance.choice(["DE", "DE", "DE", "FR", "NL", "AT", "US", "JP"])
        connection = HTTPConnection("127.0.0.1", server.server_port)
        connection.request("GET", f"/shipping/quote/?country={country}" if chance.random() > 0.05 else "/robots.txt")
        connection.getresponse().read()
        connection.close()
server.shutdown()
