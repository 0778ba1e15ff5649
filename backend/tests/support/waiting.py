"""Waiting for a condition, and for services that a machine may lack."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest

RIGS = Path(os.environ.get("INQUEST_TEST_RIGS", "/opt/inquest-test-rigs"))


def wait_until(condition, what, seconds=120):
    """Return the condition's first true value. The limit only ends a hang; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def absent(reason):
    """Skip for users; fail in CI, which installs everything."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_program(name):
    found = shutil.which(name, path=os.pathsep.join([str(RIGS / "conda/bin"), str(RIGS / "bin"), os.environ["PATH"]]))
    return found or absent(f"{name} is not installed; scripts/install_test_rigs.sh installs it")
