"""Real `inquest serve` and `inquest worker` processes."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.support.waiting import wait_until

INQUEST = [sys.executable, "-c", "from inquest.cli.main import main; main()"]


def run_inquest(*arguments, env=None, **options):
    return subprocess.run(
        [*INQUEST, *map(str, arguments)], capture_output=True, text=True, env={**os.environ, **(env or {})}, **options
    )


class InquestProcess:
    """Use it in a `with` block. `home` is its INQUEST_HOME, where an inquest.toml may lie."""

    def __init__(self, *arguments, home, env=None, command=INQUEST):
        descriptor, name = tempfile.mkstemp(prefix="inquest-", suffix=".log")
        self._log = Path(name)
        variables = {**os.environ, "INQUEST_HOME": str(home), **(env or {})}
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=descriptor,
            stderr=descriptor,
            env=variables,
        )
        os.close(descriptor)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._log.unlink()

    @property
    def output(self):
        return self._log.read_text()

    def wait_for_output(self, pattern):
        def found():
            has_ended, match = self.process.poll() is not None, re.search(pattern, self.output)
            assert match or not has_ended, self.output
            return match

        return wait_until(found, pattern)

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()


class InquestServer(InquestProcess):
    """`inquest serve FLAGS` on a free port, which is listening once the block is entered."""

    def __init__(self, *flags, home, env=None, token=None, port=0, command=INQUEST):
        super().__init__("serve", "--port", port, *flags, home=home, env=env, command=command)
        self._port = port
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def __enter__(self):
        try:
            announced = self.wait_for_output(r"Inquest is at (\S+)\n")[1]
        except BaseException:
            super().__exit__()
            raise
        self.url = f"http://127.0.0.1:{self._port}" if self._port else announced
        self.api = httpx.Client(base_url=f"{self.url}/api", headers=self._headers, timeout=120, trust_env=False)
        return self

    def __exit__(self, *_):
        self.api.close()
        super().__exit__()

    def start(self, description, **fields):
        response = self.api.post("/investigations", json={"description": description, **fields})
        assert response.status_code == 200, response.text
        return response.json()["id"]

    def events(self, investigation_id, after=0):
        """The stream's events as they come, until it ends."""
        headers = {"Last-Event-ID": str(after)}
        with self.api.stream("GET", f"/investigations/{investigation_id}/events", headers=headers) as response:
            response.raise_for_status()
            yield from (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))

    def finished(self, investigation_id):
        """The investigation, once it is neither queued nor running."""
        list(self.events(investigation_id))
        return self.api.get(f"/investigations/{investigation_id}").json()
