"""Enforces limits from outside. Root is exempt from the process rlimit, and few users may create a cgroup."""

import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inquest.domain.errors import CancelledError
from inquest.domain.lab import Containment
from inquest.lab.sandbox import contract
from inquest.settings.lab import LabSettings

_INTERVAL_SECONDS = 0.04
_CHECKS_PER_CANCELLATION = 12


def watch(
    process: "subprocess.Popen[bytes]",
    root: Path,
    output_size: Callable[[], int],
    time_limit: Callable[[], float],
    settings: LabSettings,
    is_cancelled: Callable[[], bool],
) -> Containment | None:
    """Wait for the process, or return the limit that it passed. `root` is the sandbox's file system."""
    started = time.monotonic()
    checks = 0
    while process.poll() is None:
        time.sleep(_INTERVAL_SECONDS)
        checks += 1
        if checks % _CHECKS_PER_CANCELLATION == 0 and is_cancelled():
            raise CancelledError("The run was cancelled.")
        if time.monotonic() - started > time_limit():
            return "time"
        if output_size() > contract.MAX_OUTPUT_BYTES:
            return "output"
        with suppress(OSError):
            if limit := _exhausted(root, settings):
                return limit
    return None


def _exhausted(root: Path, settings: LabSettings) -> Containment | None:
    # While bubblewrap still sets up, this root is the machine's own.
    if not (root / "sandbox/results").is_dir():
        return None
    processes = [entry for entry in (root / "proc").iterdir() if entry.name.isdigit()]
    if len(processes) > settings.processes:
        return "processes"
    used = sum(map(_private_bytes, processes)) + _stored_bytes(root / "tmp") + _stored_bytes(root / "dev")
    return "memory" if used > settings.memory_mb * 2**20 else None


def _private_bytes(process: Path) -> int:
    try:
        _, resident, shared, *_ = map(int, (process / "statm").read_bytes().split())
    except (OSError, ValueError):
        return 0
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE")


def _stored_bytes(memory_disk: Path) -> int:
    usage = os.statvfs(memory_disk)
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize
