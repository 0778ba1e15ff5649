"""Real servers that run for the length of a test."""

import subprocess
from contextlib import contextmanager

import httpx

from tests.support.waiting import wait_until


@contextmanager
def running(command, log, is_ready, **options):
    """Start a server, with its output in the file `log`, and wait until `is_ready()`."""
    with log.open("w") as output:
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=output, **options)

    def has_started():
        assert process.poll() is None, log.read_text()[-2000:]
        try:
            return is_ready()
        except (httpx.TransportError, OSError):
            return False

    try:
        wait_until(has_started, f"{command[0]} to start")
        yield process
    finally:
        process.kill()
        process.wait()
