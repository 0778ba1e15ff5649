"""Decides whether a run is red for the right reason."""

import re
from difflib import SequenceMatcher
from typing import Literal

from inquest.lab.results import Error, Frame, Observation
from inquest.lab.sandbox.containment import explain
from inquest.lab.sandbox.contract import PROJECT
from inquest.lab.services import SETUP_FAILED

Outcome = Literal["passed", "failed", "untestable"]

COULD_NOT_START = "It could not start: "
FAILED_OTHERWISE = "It failed in another way: "

_CANNOT_LOAD = {"ImportError", "ModuleNotFoundError", "SyntaxError", "IndentationError", "TabError"}
_CANNOT_START = re.compile(r"Cannot find (?:module|package)|No module named|: not found|execvp |LoadError")
_DELIBERATE = {"AssertionError", "Failed", "SystemExit"}
_PRINTED_ERROR = re.compile(r"^[\s#E]*(?:[\w.]+\.)?(\w*(?:Error|Exception))(?: \[\w+\])?: (.*)", re.MULTILINE)
_PRINTED_FRAME = re.compile(rf"{PROJECT}/([^\s:\"')]+)(?::|\", line )(\d+)")


def error_of(seen: Observation) -> Error:
    """What the probe saw, or else what the program printed."""
    if seen.errors:
        return seen.errors[0] if seen.tests else seen.errors[-1]
    output = seen.result.output
    frames = tuple(Frame(path, int(line), "") for path, line in reversed(_PRINTED_FRAME.findall(output)))
    if printed := _PRINTED_ERROR.search(output):
        return Error(printed[1], printed[2], frames)
    return Error("SystemExit", output.strip().rpartition("\n")[2] or f"status {seen.result.exit_code}", frames)


def judge(seen: Observation, own_path: str, is_test: bool, expected: str | None) -> tuple[Outcome, str]:
    """`is_test` says that a test runner ran it, so that a run without a passing test proves nothing."""
    result = seen.result
    if result.contained in ("time", "memory", "processes", "output"):
        return "untestable", f"{seen.unfinished_test or 'The run'} was contained: {explain(result.contained)}"
    if seen.foreign_import:
        return "untestable", f"{seen.foreign_import}, not from the tree under test; set lab.import_paths"
    if SETUP_FAILED in result.output:
        return "untestable", result.output[result.output.rindex(SETUP_FAILED) :].strip()
    # A project's coverage threshold can fail the command although its one test passed.
    if result.exit_code == 0 or (is_test and seen.tests and not seen.errors and "failed" not in seen.tests.values()):
        if is_test and (not seen.tests or seen.passed != seen.tests.keys() or seen.unfinished_test):
            return "untestable", "The test was skipped or never ran"
        return "passed", ""
    error = error_of(seen)
    if expected:
        is_red = expected in f"{error.kind}: {error.message}" or (
            _ran(seen, error, is_test) and expected in result.output
        )
        return ("failed", str(error)) if is_red else ("untestable", f"It failed with {error}, not with {expected}")
    if result.contained and error.kind not in _DELIBERATE:
        return "untestable", f"The run was contained: {explain(result.contained)} ({error})"
    is_own_slip = error.kind == "NameError" and bool(error.frames) and error.frames[-1].path == own_path
    if is_own_slip or not _ran(seen, error, is_test):
        return "untestable", f"{COULD_NOT_START}{error}"
    return "failed", str(error)


def is_same_failure(one: Error, other: Error, own_path: str) -> bool:
    """Whether two revisions fail alike. Line numbers and wording drift, so either the place or the words may match."""
    if one.kind != other.kind or _own_line(one, own_path) != _own_line(other, own_path):
        return False
    places = [[frame.function for frame in error.frames[-1:]] for error in (one, other)]
    words = [re.sub(r"0x[0-9a-f]+|\d+", "0", error.message[:200]) for error in (one, other)]
    is_lookup = one.kind in ("AttributeError", "TypeError", "NameError", "KeyError")
    is_alike = SequenceMatcher(None, words[0], words[1]).ratio() > (0.85 if is_lookup else 0.6)
    return is_alike or (places[0] == places[1] and not is_lookup)


def is_same_kind(one: Error, other: Error) -> bool:
    """Whether a script and the test made from it fail alike."""
    return (
        one.kind == other.kind
        or {one.kind, other.kind} <= _DELIBERATE
        or one.kind in other.message
        or one.message[:80] in other.message
    )


def _ran(seen: Observation, error: Error, is_test: bool) -> bool:
    if error.kind in _CANNOT_LOAD or error.phase in ("collect", "setup") or (is_test and not seen.tests):
        return False
    return bool(seen.errors) or not _CANNOT_START.search(seen.result.output)


def _own_line(error: Error, own_path: str) -> int | None:
    return next((frame.line for frame in error.frames if frame.path == own_path), None)
