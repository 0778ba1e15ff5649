"""Runs scripts as pytest tests, each in a fork of one warm process.

A fork costs milliseconds where a new pytest costs a second, and it takes a script's state and hangs away with it.
"""

import contextlib
import dataclasses
import gc
import importlib
import json
import os
import select
import signal
import sqlite3
import sys
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import recorder, watch
from .job import restore
from .script import Observation, Script
from .source import block, file_source, with_imports_first

MAX_RUNS = 90
MAX_SECONDS = 100
SECONDS_PER_RUN = 15
SECONDS_PER_ACTION = 1
TEST_FILE = "test_inquest_candidate.py"
TEST_NAME = "test_candidate"


class Runner:
    def __init__(self, session: pytest.Session) -> None:
        self._session = session
        self._deadline = time.monotonic() + MAX_SECONDS
        self.runs = 0
        _hang_up_on_database_servers()
        # A meter finds open connections through the collector, which does not list frozen objects.
        self._may_freeze = not any(issubclass(type(each), sqlite3.Connection) for each in gc.get_objects())

    @property
    def is_spent(self) -> bool:
        return self.runs >= MAX_RUNS or self.has_timed_out

    @property
    def has_timed_out(self) -> bool:
        return time.monotonic() > self._deadline

    def one(self, script: Script, is_study: bool = False) -> Observation:
        return self.together([script], is_study)[0]

    def together(self, scripts: list[Script], is_study: bool = False) -> list[Observation]:
        """Run the first script's set-up, then every action. A study also records what the test could name."""
        seen: list[Observation] = []
        problem = "The search ran out of time."
        if not self.is_spent:
            self.runs += 1
            path = Path(scripts[0].stage.folder, TEST_FILE)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(probe_source(scripts), encoding="utf-8")
                seen, problem = self._in_fork(path, is_study, SECONDS_PER_RUN + SECONDS_PER_ACTION * len(scripts))
            except SyntaxError as error:
                problem = f"SyntaxError: {error}"
        return [*seen, *(Observation(problem=problem) for _ in scripts)][: len(scripts)]

    def _in_fork(self, path: Path, is_study: bool, seconds: int) -> tuple[list[Observation], str]:
        # Or every fork's first collection would touch, and so copy, all that it inherits.
        if self._may_freeze:
            gc.freeze()
        reading, writing = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                os.setpgid(0, 0)
                problem = self._test(path, is_study)
                seen = [dataclasses.asdict(each) for each in watch.observations]
                with os.fdopen(writing, "w") as pipe:
                    pipe.write(json.dumps([seen, problem, _libraries()], default=str) + "\n")
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            answer = pipe.readline() if select.select([pipe], [], [], seconds)[0] else ""
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)
        if not answer.endswith("\n"):
            return [], f"It died, or did not end within {seconds} s."
        seen, problem, libraries = json.loads(answer)
        _import_all(libraries)
        return restore(list[Observation], seen), problem

    def _test(self, path: Path, is_study: bool) -> str:
        listener = _Listener(is_study)
        self._session.config.pluginmanager.register(listener)
        watch.listen_for_network()
        watch.trace_new_threads()
        try:
            items = self._session.perform_collect([str(path.resolve())])
            for item in [item for item in items if item.name.startswith(TEST_NAME)][:1]:
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        except (pytest.UsageError, pytest.Session.Failed, pytest.Session.Interrupted) as error:
            return listener.problem or str(error)
        return listener.problem


def probe_source(scripts: list[Script]) -> str:
    first = scripts[0]
    wanted = [statement for script in scripts for statement in script.stage.support]
    support = with_imports_first(wanted, [f"from {__package__} import watch as _watch"])
    actions = [block(f"with _watch.action({s.watched!r}, {s.is_metered}):", s.action) for s in scripts]
    # Naming the watched expressions keeps the imports that only they need.
    mentions = [f"lambda: ({expression})" for script in scripts for expression in script.watched]
    body = [*first.setup, *actions, *dict.fromkeys(mentions)]
    return file_source(dataclasses.replace(first.stage, support=support), TEST_NAME, body)


class _Listener:
    def __init__(self, is_study: bool) -> None:
        self.is_study = is_study
        self.problem = ""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self) -> Generator[None, None, None]:
        yield
        recorder.start(TEST_FILE, self.is_study)

    def pytest_runtest_setup(self) -> None:
        for client in ("flask.testing", "django.test.client"):
            if client.split(".")[0] in sys.modules:
                _import_all([client])
        recorder.start(TEST_FILE, self.is_study)

    def pytest_collectreport(self, report: Any) -> None:
        self.pytest_runtest_logreport(report)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.passed and not self.problem:
            crash = getattr(report.longrepr, "reprcrash", None)
            self.problem = (crash.message if crash else str(report.longrepr).strip().splitlines()[-1])[:300]


def _hang_up_on_database_servers() -> None:
    """Forks would share an open connection, and the first to end would close it for the rest."""
    if django := sys.modules.get("django.db"):
        # Settings that are not configured yet mean that nothing is connected.
        with contextlib.suppress(Exception):
            for connection in django.connections.all():
                if connection.vendor != "sqlite":
                    connection.close()
    if sqlalchemy := sys.modules.get("sqlalchemy.engine"):
        for each in gc.get_objects():
            if issubclass(type(each), sqlalchemy.Engine) and each.name != "sqlite" and not each.dialect.is_async:
                each.dispose()


def _libraries() -> list[str]:
    """The modules that are not the project's own, which later forks may as well inherit."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return [
        name for name, file in files.items() if file and not file.startswith(str(Path.cwd())) and "/lib/python" in file
    ]


def _import_all(modules: list[str]) -> None:
    for name in modules:
        # A library that imports the project would fix its settings before a script has set them.
        if name not in sys.modules:
            with contextlib.suppress(Exception):
                importlib.import_module(name)
