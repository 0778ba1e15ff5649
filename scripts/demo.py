"""Builds PayStream's scenarios, serves them as projects, and starts one investigation. `make demo` runs it."""

import argparse
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import tomlkit

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "eval"), str(ROOT)]

from harness.cache import interpreter_with  # noqa: E402
from harness.options import Options, progress  # noqa: E402
from harness.running import INQUEST  # noqa: E402
from inquest.domain.errors import InquestError  # noqa: E402
from paystream.builder.build import build, requirements  # noqa: E402
from paystream.builder.scenario import Scenario, load_scenarios  # noqa: E402

OPENING_SCENARIO = "pool-exhaustion"
USUAL_PORT = 8000
START_SECONDS = 120


def project_name(scenario: Scenario) -> str:
    """Named after the symptom, because the scenario's own name is the answer."""
    return re.sub(r"\W+", "-", scenario.title.lower()).strip("-")


def install(scenario: Scenario, home: Path) -> dict[str, object]:
    """Copy the scenario out of the cache, since approving a fix writes to its repository. Returns its project."""
    built = build(scenario)
    copy = home / "projects" / built.name
    if not copy.exists():
        partial = copy.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        shutil.copytree(built, partial).rename(copy)
    progress(f"  {scenario.title}")
    examples = [
        {"title": scenario.title + " (told vaguely)" * (phrasing == "vague"), "description": description}
        for phrasing, description in scenario.descriptions.items()
    ]
    return {
        "repo": str(copy / "repo"),
        "logs": [str(copy / "logs")],
        "docs": [str(copy / "repo/docs")],
        "python": str(interpreter_with(requirements())),
        "examples": examples,
    }


def write_config(scenarios: list[Scenario], home: Path) -> None:
    progress("Building PayStream's incidents by running it; they are cached after the first time.")
    home.mkdir(parents=True, exist_ok=True)
    projects = Options(jobs=os.cpu_count() or 1).map(lambda scenario: install(scenario, home), scenarios)
    tables = {"projects": dict(zip(map(project_name, scenarios), projects, strict=True))}
    (home / "inquest.toml").write_text(tomlkit.dumps(tables), "utf-8")


def available_port(wanted: int) -> int:
    try:
        listener = socket.create_server(("127.0.0.1", wanted))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(home: Path, port: int) -> Iterator[subprocess.Popen[bytes]]:
    environment = {**os.environ, "INQUEST_HOME": str(home), "INQUEST_DATABASE_URL": ""}
    with (home / "server.log").open("wb") as log:
        server = subprocess.Popen([INQUEST, "serve", "--port", str(port)], env=environment, stdout=log, stderr=log)
    try:
        yield server
    finally:
        server.terminate()
        server.wait()


def start_investigation(server: subprocess.Popen[bytes], url: str, scenario: Scenario) -> str | None:
    """Returns its id, or None if the server does not come up."""
    request = {"description": next(iter(scenario.descriptions.values())), "project": project_name(scenario)}
    deadline = time.monotonic() + START_SECONDS
    with httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=START_SECONDS) as api:
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.ConnectError):
                response = api.post("/investigations", json=request)
                if response.is_error:
                    raise InquestError(f"The server refused the investigation: {response.text}")
                return str(response.json()["id"])
            time.sleep(0.2)
    return None


def run_demo(home: Path, port: int, only: list[str]) -> None:
    scenarios = sorted(load_scenarios(), key=lambda scenario: (scenario.name != OPENING_SCENARIO, not scenario.has_bug))
    chosen = Options(only=only).select(scenario.name for scenario in scenarios)
    scenarios = [scenario for scenario in scenarios if scenario.name in chosen]
    write_config(scenarios, home)
    port = available_port(port)
    url = f"http://127.0.0.1:{port}"
    with serving(home, port) as server:
        if investigation := start_investigation(server, url, scenarios[0]):
            print(f"\nWatch the investigation: {url}/investigations/{investigation}")
            print(f"Start another: {url}\nPress Ctrl-C to stop.", flush=True)
        if not investigation or server.wait():
            raise InquestError(f"The server failed; {home / 'server.log'} says why.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=USUAL_PORT, help="any free one is used if this is taken")
    parser.add_argument("--home", type=Path, default=ROOT / ".demo", help="where the demo keeps its data")
    parser.add_argument("--only", action="append", default=[], metavar="NAME", help="offer this scenario; repeats")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            run_demo(arguments.home.resolve(), arguments.port, arguments.only)
    except InquestError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
