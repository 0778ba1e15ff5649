"""Observes a script's action from inside the test that runs it."""

import contextlib
import inspect
import linecache
import logging
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from . import meters, recorder
from .pages import figures_on, is_page
from .script import Failure, Line, Observation
from .values import flatten

MAX_LINES = 80
MAX_VALUES = 300
MAX_LINE_CHARACTERS = 4000

observations: list[Observation] = []
_hosts: list[str] = []
_called: set[str] = set()
_PROJECT = str(Path.cwd())


def listen_for_network() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo":
            _hosts.append(f"{arguments[0]}:{arguments[1]}")
        elif event == "socket.connect" and isinstance(arguments[1], tuple):
            _hosts.append(f"{arguments[1][0]}:{arguments[1][1]}")

    sys.addaudithook(note)


def trace_new_threads() -> None:
    """A running thread cannot be given a tracer, and a test's set-up may start the one that serves its action."""
    threading.settrace(_note_call)


def _note_call(frame: FrameType, event: str, _: Any) -> None:
    if len(observations) > 1:
        sys.settrace(None)
    elif frame.f_code.co_filename.startswith(_PROJECT):
        _called.add(frame.f_code.co_name)


@contextlib.contextmanager
def action(watched: list[str], is_metered: bool) -> Iterator[None]:
    """Run the block as an action. Whatever it raises is an observation, and the test goes on."""
    test = sys._getframe(2)
    seen = Observation(ran=True)
    observations.append(seen)
    _hosts.clear()
    seen.factories = [name for name, value in test.f_locals.items() if inspect.isfunction(value)]
    before = {name: id(value) for name, value in test.f_locals.items()}
    with contextlib.ExitStack() as stack:
        records = stack.enter_context(meters.log_records())
        stack.enter_context(_output_into(seen))
        work = {meter.__name__: stack.enter_context(meter()) for meter in _meters(is_metered)}
        # Tracing is slow, and the actions of one batch run much the same code.
        seen.reached = observations[0].reached
        if len(observations) == 1:
            stack.enter_context(_calls_into(seen))
        try:
            yield
        except BaseException as error:  # noqa: BLE001  A command may end in SystemExit, a check in pytest's Failed.
            if not (isinstance(error, SystemExit) and not error.code):
                seen.failures.append(_failure(error, escaped=True))
    seen.work = {name: _readings(readings) for name, readings in work.items()}
    seen.hosts, seen.exchanges = list(dict.fromkeys(_hosts)), list(recorder.exchanges)
    seen.failures += [_failure(r.exc_info[1]) for r in records if r.exc_info and r.exc_info[1]][:MAX_LINES]
    seen.lines = [*map(_line, records[:MAX_LINES]), *seen.lines]
    # After an exception, a name may still hold the result of the action before.
    stale = {name for name, value in test.f_locals.items() if before.get(name) == id(value)} if seen.crashed else set()
    scope = {name: value for name, value in {**test.f_globals, **test.f_locals}.items() if name not in stale}
    for expression in watched:
        with contextlib.suppress(Exception):
            seen.values.update(list(flatten(expression, eval(expression, scope)))[:MAX_VALUES])
    with contextlib.suppress(Exception):
        if "response" in watched and is_page(response := scope["response"]):
            seen.values.update(list(flatten("figures_on(response)", figures_on(response)))[:MAX_VALUES])


def _meters(with_queries: bool) -> list[Any]:
    queries: list[Any] = [meters.sqlite_statements]
    if "django.db" in sys.modules:
        queries = [meters.django_queries, meters.django_plans]
    elif "sqlalchemy" in sys.modules:
        queries = [meters.sqlalchemy_queries, meters.sqlalchemy_plans]
    pools = [meters.unreturned_connections] if "sqlalchemy" in sys.modules else []
    return [meters.pauses, *pools, *(queries if with_queries else [])]


def _readings(readings: Any) -> Any:
    if isinstance(readings, dict):
        return {name: _readings(items) for name, items in readings.items()}
    return [item if isinstance(item, int | float) else str(item)[:2000] for item in readings[:MAX_VALUES]]


@contextlib.contextmanager
def _output_into(seen: Observation) -> Iterator[None]:
    """Capture the file descriptors, since a logger may have bound its stream long ago."""
    with tempfile.TemporaryFile() as file:
        saved = [os.dup(1), os.dup(2)]
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
        try:
            yield
        finally:
            for descriptor, stream in enumerate((sys.stdout, sys.stderr), 1):
                stream.flush()
                os.dup2(saved[descriptor - 1], descriptor)
                os.close(saved[descriptor - 1])
            file.seek(0)
            text = file.read(MAX_LINES * MAX_LINE_CHARACTERS).decode(errors="replace")
            seen.lines = [Line(line[:MAX_LINE_CHARACTERS]) for line in text.splitlines()[:MAX_LINES]]
            if "Traceback" in text:
                seen.lines.append(Line(text[-MAX_LINE_CHARACTERS:]))


@contextlib.contextmanager
def _calls_into(seen: Observation) -> Iterator[None]:
    _called.clear()
    sys.settrace(_note_call)
    try:
        yield
    finally:
        sys.settrace(None)
        seen.reached = sorted(_called)


def _line(record: logging.LogRecord) -> Line:
    logger: logging.Logger | None = logging.getLogger(record.name)
    handlers = []
    while logger:
        handlers += logger.handlers
        logger = logger.parent if logger.propagate else None
    is_captured = any(type(handler).__name__ == "LogCaptureHandler" for handler in handlers)
    text = str(record.msg)
    with contextlib.suppress(Exception):
        text = record.getMessage()
    return Line(text[:MAX_LINE_CHARACTERS], record.levelno, "caplog" if is_captured else "logging")


def _failure(error: BaseException, escaped: bool = False) -> Failure:
    chain = [error]
    for link in chain:
        further = [link.__cause__, link.__context__, *getattr(link, "exceptions", ())]
        chain += [each for each in dict.fromkeys(further) if isinstance(each, BaseException) and each not in chain]
    frames = [frame for link in chain for frame in traceback.extract_tb(link.__traceback__)]
    functions = list(dict.fromkeys(frame.name for frame in frames))
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(Path.cwd())]
    code = [linecache.getline(frame.filename, frame.lineno or 0).strip() for frame in own]
    return Failure([type(link).__name__ for link in chain], str(error)[:500], functions, escaped, code)
