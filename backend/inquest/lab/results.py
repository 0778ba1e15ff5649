"""Reads what a run reported: the probe's events, JUnit XML or TAP."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree

from inquest.domain.lab import CommandResult
from inquest.lab.sandbox.contract import PROJECT, Finished

_TAP_LINE = re.compile(
    r"^( *)(?:# Subtest: (.*)|(not )?ok\b *\d* *-? *(.*?)(?: *# *((?i:skip|todo))\b.*| # time=.*)?)\r?$"
)
LinesRun = dict[str, dict[int, int]]
"""For each file and line number of a traced run, a count that tells how late the line last ran."""


@dataclass(frozen=True)
class Frame:
    path: str
    """Relative to the repository, or absolute for a library's file."""
    line: int
    function: str


@dataclass(frozen=True)
class Error:
    kind: str
    message: str
    frames: tuple[Frame, ...] = ()
    """Outermost first."""
    phase: str = "call"

    def __str__(self) -> str:
        return f"{self.kind}: {self.message.strip()}".partition("\n")[0].removesuffix(": ")[:300]


@dataclass
class Observation:
    result: CommandResult
    tests: dict[str, str] = field(default_factory=dict)
    """Passed, failed or skipped, by test id."""
    errors: list[Error] = field(default_factory=list)
    unfinished_test: str | None = None
    foreign_import: str | None = None
    """A module of the project that was loaded from an installed copy instead of the tree."""
    lines_run: LinesRun = field(default_factory=dict)

    @property
    def passed(self) -> set[str]:
        return {test for test, outcome in self.tests.items() if outcome == "passed"}


def observe(finished: Finished) -> Observation:
    seen = Observation(finished.result)
    for line in finished.files.get("events.jsonl", b"").splitlines():
        # Code under test can write here too, and a killed process leaves half a line.
        with suppress(ValueError, LookupError, TypeError):
            _absorb(seen, json.loads(line))
    if not seen.tests:
        reports = [data for name, data in sorted(finished.files.items()) if name.endswith(".xml")]
        reports += re.findall(rb"(?s)<testsuites\b.*</testsuites>", finished.result.output.encode())
        seen.tests = _numbered(test for data in reports for test in _junit(data)) or _numbered(_tap(seen.result.output))
    return seen


def _absorb(seen: Observation, event: dict[str, Any]) -> None:
    match event["event"]:
        case "start":
            seen.unfinished_test = event["test"]
        case "result":
            seen.unfinished_test = None
            if seen.tests.get(event["test"]) != "failed":
                seen.tests[event["test"]] = event["outcome"]
        case "error":
            frames = tuple(Frame(str(path).removeprefix(f"{PROJECT}/"), *rest) for path, *rest in event["frames"])
            seen.errors.append(Error(event["kind"], event["message"], frames, event["phase"]))
        case "ran":
            for (path, line), moment in event["lines"]:
                seen.lines_run.setdefault(posixpath.relpath(path, PROJECT), {})[int(line)] = int(moment)
        case "foreign":
            seen.foreign_import = f"{event['module']} was imported from {event['file']}"


def _numbered(tests: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Tests may share a name in these formats; the second of a name gets a number."""
    counts: Counter[str] = Counter()
    outcomes = {}
    for name, outcome in tests:
        counts[name] += 1
        outcomes[name if counts[name] == 1 else f"{name} #{counts[name]}"] = outcome
    return outcomes


def _junit(data: bytes) -> Iterator[tuple[str, str]]:
    with suppress(ParseError, ValueError):
        for case in ElementTree.fromstring(data).iter("testcase"):
            marks = {child.tag for child in case}
            outcome = "failed" if marks & {"failure", "error"} else "skipped" if "skipped" in marks else "passed"
            yield "::".join(filter(None, (case.get("classname"), case.get("name")))), outcome


def _tap(output: str) -> Iterator[tuple[str, str]]:
    if not re.search(r"^(?:TAP version \d+|1\.\.\d+)", output, re.MULTILINE):
        return
    groups: dict[int, str] = {}
    for match in filter(None, map(_TAP_LINE.match, output.split("\n"))):
        depth = len(match[1])
        groups = {level: name for level, name in groups.items() if level < depth}
        if match[2] is not None:
            groups[depth] = match[2]
        else:
            name = " > ".join([*groups.values(), match[4]]).replace(f"{PROJECT}/", "")
            yield name, "skipped" if match[5] else "failed" if match[3] else "passed"
