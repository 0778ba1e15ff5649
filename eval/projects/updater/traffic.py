"""Lets devices call in for two hours of a moved clock. It logs to standard error."""

import logging
import random
import sys
import warnings
from datetime import datetime, timedelta

import time_machine
from updater.jobs import handle

warnings.simplefilter("ignore", DeprecationWarning)
logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s %(message)s")
chance = random.Random(sys.argv[1])
with time_machine.travel(datetime.fromisoformat(sys.argv[1])) as clock:
    for _ in range(200):
        clock.shift(timedelta(seconds=chance.uniform(1, 65)))
        installed = chance.choice(["4.2.0", "4.2.0", "4.1.9", "4.0.3", "3.9-factory"])
        handle(f"d{chance.randint(1000, 9999)}", installed, chance.choice(["wifi", "wifi", "cellular"]))
