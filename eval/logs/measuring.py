"""Runs Inquest and Drain3 as whole processes, and reports what each cost."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.cache import interpreter_with
from inquest.domain.errors import InquestError

# Drain3 with its default settings, on raw lines. With a second argument it prints each line's group.
_DRAIN3 = """
import sys
from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

miner = TemplateMiner(config=TemplateMinerConfig())
for line in open(sys.argv[1], errors="replace"):
    group = miner.add_log_message(line.rstrip())["cluster_id"]
    if len(sys.argv) > 2:
        print(group)
"""


@dataclass(frozen=True)
class Cost:
    output: str
    cpu_seconds: float
    peak_mib: float


def measure(command: Sequence[str | Path]) -> Cost:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output, tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        if status:
            raise InquestError(f"{command[0]} failed: {errors.read()[-300:]}")
        return Cost(output.read(), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def drain3(log: Path, *arguments: str) -> Cost:
    return measure([interpreter_with(["drain3==0.9.11"]), "-c", _DRAIN3, log, *arguments])
