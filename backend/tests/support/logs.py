"""Writes small logs for tests."""

import json
import random
from datetime import UTC, datetime, timedelta

from inquest.analysis.logs.index import open_logs

START = datetime(2025, 3, 14, 9, tzinfo=UTC)


def minute(number):
    return START + timedelta(minutes=number)


def records_of(folder, content, zone=None):
    path = folder / "app.log"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with open_logs([path], zone) as index:
        assert index.gaps == []
        return sorted(index.records(), key=lambda record: record.line)


def python_trace(error, function):
    return (
        'Traceback (most recent call last):\n  File "/srv/app/api.py", line 9, in handle\n    work()\n'
        f'  File "/srv/app/orders.py", line 31, in {function}\n    total = prices[code]\n{error}'
    )


class Timeline:
    """Three hours of JSON records, at seeded random times."""

    def __init__(self, seed=1):
        self.chance, self.records = random.Random(seed), []

    def add(self, count, message, start=0, end=180, level="info", **fields):
        for _ in range(count):
            record = {"time": minute(self.chance.uniform(start, end)).isoformat(), "level": level, "message": message}
            self.records.append({k: v(self.chance) if callable(v) else v for k, v in (record | fields).items()})
        return self

    def write(self, path):
        path.write_text("".join(f"{json.dumps(r)}\n" for r in sorted(self.records, key=lambda r: r["time"])))
        return path
