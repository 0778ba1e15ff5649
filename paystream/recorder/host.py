"""The machine: it starts releases of the real service, and writes the lines that systemd, cron and the kernel would."""

import importlib
import os
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

import httpx

from paystream.recorder.cardgate import Cardgate
from paystream.recorder.clock import Clock

UNIT = "paystream.service"


class Host:
    def __init__(self, clock: Clock, cardgate: Cardgate, database: Path, syslog: TextIO) -> None:
        self.clock = clock
        self.cardgate = cardgate
        self.database = database
        self.syslog = syslog
        self.app: Any = None
        self.pid = 2114
        self._restarts = 0

    def say(self, program: str, message: str) -> None:
        self.clock.wait(0.002)
        print(f"{datetime.now(UTC).isoformat()} pay-1 {program}: {message}", file=self.syslog)

    def deploy(self, tree: Path) -> None:
        if self.app:
            self.say(f"deploy[{self.pid + 60}]", f"deploying paystream release {tree.name}")
            self.say("systemd[1]", f"Stopping {UNIT} - PayStream API...")
            self.say("systemd[1]", f"{UNIT}: Deactivated successfully.")
        settings = dict(line.split("=", 1) for line in (tree / "deploy/production.env").read_text().splitlines())
        os.environ.clear()
        os.environ.update(settings, DATABASE_PATH=str(self.database), RELEASE=tree.name, TZ="UTC")
        for name in [name for name in sys.modules if name.partition(".")[0] == "app"]:
            del sys.modules[name]
        sys.path.insert(0, str(tree))
        self._start()

    def run_out_of_memory(self, resident_kb: int) -> None:
        self.say("kernel", "uvicorn invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0")
        self.say("kernel", f"memory: usage 65536kB, limit 65536kB, failcnt {97 * (self._restarts + 1)}")
        self.say(
            "kernel",
            f"Memory cgroup out of memory: Killed process {self.pid} (uvicorn) total-vm:{resident_kb * 4}kB, "
            f"anon-rss:{resident_kb}kB, file-rss:1204kB, shmem-rss:0kB, UID:998 pgtables:212kB oom_score_adj:0",
        )
        self.say("systemd[1]", f"{UNIT}: Main process exited, code=killed, status=9/KILL")
        self.say("systemd[1]", f"{UNIT}: Failed with result 'oom-kill'.")
        self.clock.wait(5)
        self._restarts += 1
        self.say("systemd[1]", f"{UNIT}: Scheduled restart job, restart counter is at {self._restarts}.")
        self._start()

    async def request(self, address: str, method: str, path: str, **options: Any) -> httpx.Response:
        transport = httpx.ASGITransport(self.app, client=(address, 40000))
        response = await transport.handle_async_request(httpx.Request(method, f"http://pay-1{path}", **options))
        await response.aread()
        return response

    def _start(self) -> None:
        self.pid += 173
        self.say("systemd[1]", f"Started {UNIT} - PayStream API.")
        self.clock.wait(0.6)
        importlib.import_module("app.logs").configure_logging()
        self.app = importlib.import_module("app.main").create_app(httpx.MockTransport(self.cardgate))
