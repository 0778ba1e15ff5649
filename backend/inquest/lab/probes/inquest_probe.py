"""Writes what happens in the project's interpreter as JSON lines, and reports tests by id. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import gc
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PROJECT = "/sandbox/project/"
_EVENTS = "/sandbox/results/events.jsonl"
_SELECTION = "/sandbox/inputs/selection.json"
_UNTIL_ONE_PASSES = "*"
_FAILURES_EXPLAINED = 5
_IS_FUNCTION = 0x1  # inspect.CO_OPTIMIZED
# Tests replace these, and may run pytest or unittest themselves: only the outermost runner reports.
_open, _write, _dumps = os.open, os.write, json.dumps
_state: dict[str, Any] = {}


def record(**event: object) -> None:
    if "descriptor" not in _state:
        _state["descriptor"] = _open(_EVENTS, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
    _write(_state["descriptor"], (_dumps(event) + "\n").encode())


def record_error(error: BaseException, phase: str, test: str = "") -> None:
    frames = []
    link: BaseException | None = error
    for _ in range(10):
        if link is None:
            break
        trace = link.__traceback__
        while trace:
            frames.append([trace.tb_frame.f_code.co_filename, trace.tb_lineno, trace.tb_frame.f_code.co_name])
            trace = trace.tb_next
        members = getattr(link, "exceptions", None)
        link = members[0] if isinstance(members, tuple) and members else link.__cause__
    record(
        event="error", kind=type(error).__name__, message=_abridged(str(error)), frames=frames, phase=phase, test=test
    )


def _abridged(text: str) -> str:
    text = text.encode("utf-8", "replace").decode()
    return text if len(text) < 8000 else text[:4000] + text[-4000:]


def record_foreign_imports(packages: list[str]) -> None:
    for name in packages:
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        if "-packages/" in file and not file.startswith(_PROJECT):
            record(event="foreign", module=name, file=file)


def trace_lines() -> None:
    """Note when each line of the project's functions last ran. What runs while a module loads is left out."""
    import atexit
    import itertools
    import threading

    ran: dict[tuple[str, int], int] = {}
    clock = itertools.count(1)

    def note(frame: Any, *_: object) -> Any:
        code = frame.f_code
        if not (code.co_flags & _IS_FUNCTION and code.co_filename.startswith(_PROJECT)):
            return None
        ran[code.co_filename, frame.f_lineno or 0] = next(clock)
        return note

    atexit.register(lambda: record(event="ran", lines=list(ran.items())))
    threading.settrace(note)
    sys.settrace(note)


def claim_reporting() -> bool:
    return os.environ.setdefault("INQUEST_REPORTER", str(os.getpid())) == str(os.getpid())


def _selection() -> set[str]:
    """The test ids and files to run; empty for all."""
    if "selection" not in _state:
        from pathlib import Path

        file = Path(_SELECTION)
        _state["selection"] = json.loads(file.read_text()) if file.exists() else []
    return set(_state["selection"])


def _names_of(item: Any) -> set[str]:
    return {item.nodeid, os.path.relpath(item.fspath)}


class _Reporter:
    def pytest_sessionstart(self, session: Any) -> None:
        """Give a Django project what `manage.py test` would, when neither it nor pytest-django has."""
        _state["session"] = session
        if "DJANGO_SETTINGS_MODULE" in os.environ and not {"pytest_django", "django.test.utils"} & set(sys.modules):
            __import__("django").setup()
            utilities = __import__("django.test.utils").test.utils
            utilities.setup_test_environment()
            utilities.setup_databases(verbosity=0, interactive=False)

    def pytest_make_collect_report(self, collector: Any) -> Any:
        """Importing every test module can take longer than the few tests that are wanted."""
        files = {name.partition("::")[0] for name in _selection() - {_UNTIL_ONE_PASSES}}
        is_unwanted = files and collector.nodeid.endswith(".py") and files.isdisjoint(_names_of(collector))
        if is_unwanted and type(collector).__name__ == "Module" and "::" not in "".join(collector.config.args):
            return sys.modules["_pytest.reports"].CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        wanted = _selection()
        if wanted and _UNTIL_ONE_PASSES not in wanted:
            items[:] = [item for item in items if wanted & _names_of(item)]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        record(event="start", test=nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            record(event="result", test=report.nodeid, outcome=report.outcome)
        _state["failures"] = _state.get("failures", 0) + report.failed
        if report.failed and _state["failures"] == _FAILURES_EXPLAINED:
            # Laying out a traceback takes pytest far longer than running a test, and a revert may break hundreds.
            options = _state["session"].config.option
            _state["style"], options.tbstyle = options.tbstyle, "line"
        if report.when == "call" and report.passed and _UNTIL_ONE_PASSES in _selection():
            _state["session"].shouldstop = "One test has passed"

    def pytest_sessionfinish(self, session: Any) -> None:
        session.config.option.tbstyle = _state.get("style", session.config.option.tbstyle)
        # Every result is in. On its way out pytest would scan all that was imported, several times over.
        gc.freeze()

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        error = call.excinfo.value
        record_error(error.__cause__ or error if call.when == "collect" else error, call.when, node.nodeid)


def pytest_configure(config: Any) -> None:
    if claim_reporting() and not _state.get("is_reporting"):
        _state["is_reporting"] = True
        # Stopping at the first failure would hide every later test from the comparison.
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(_Reporter())


def report_unittest() -> None:
    """Report the tests of `unittest` and of runners built on it, such as Django's."""
    from unittest import TextTestResult

    def reporting(name: str, outcome: str | None) -> None:
        original = getattr(TextTestResult, name)

        def method(self: Any, test: Any, *details: Any) -> Any:
            if claim_reporting() and not _state.get("is_reporting"):
                has_failed = outcome == "failed" and details[-1] is not None
                if has_failed:
                    record_error(details[-1][1], "call", test.id())
                if outcome != "failed" or has_failed:
                    record(event="result" if outcome else "start", test=test.id(), outcome=outcome)
                self.shouldStop |= outcome == "passed" and _UNTIL_ONE_PASSES in _selection()
            return original(self, test, *details)

        setattr(TextTestResult, name, method)

    reporting("startTest", None)
    reporting("addSuccess", "passed")
    reporting("addSkip", "skipped")
    for name in ("addFailure", "addError", "addSubTest"):
        reporting(name, "failed")
