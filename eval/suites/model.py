"""How large the model reasoner's requests are. A script stands in for the model, so this measures the prompts and says
nothing about any model's answers. Tools, logs and the sandbox are real."""

import itertools
import json
import os
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from unittest.mock import patch

from harness.cases import Case, load_cases
from harness.options import Options, progress
from harness.running import investigate
from inquest.domain.errors import InquestError
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from paystream.builder.build import cases_of
from paystream.builder.scenario import load_scenarios
from tests.support.model_server import Asked, ModelServer, Says, by_step, calls

TITLE = "Model requests"
REASONER = "a scripted stand-in"
SCENARIOS = ("null-webhook", "float-money", "gateway-timeouts", "healthy-deploy")
TURNS = {"typical": 4, "greedy": 8}
COUNTING = "Tokens are the characters of the whole JSON request, tool schemas included, divided by four."
NOTE = (
    "The typical script makes three tool calls in each of four turns, proposes a cause, and asks for more code before "
    "each test and fix. The greedy one uses all eight turns. Neither writes a test or a fix that works, so both also "
    "use up the retries."
)


@dataclass(frozen=True)
class Traffic:
    name: str
    script: str
    requests: list[Asked]

    @property
    def first_of_the_loop(self) -> int:
        return next(asked.tokens for asked in self.requests if asked.step == "explore")

    @property
    def largest(self) -> int:
        return max(asked.tokens + int(asked.body["max_tokens"]) for asked in self.requests)

    @property
    def total(self) -> int:
        return sum(asked.tokens for asked in self.requests)

    def row(self) -> CaseRow:
        values = {"Requests": len(self.requests), "First of the loop": self.first_of_the_loop, "Total": self.total}
        return CaseRow(id=f"{self.name}, {self.script}", values={**values, "Largest with reply": self.largest})


def run(options: Options) -> Measurement:
    cases = load_cases(options.cases) if options.cases else _paystream()
    chosen = options.select((case.id for case in cases), quick=[cases[0].id])
    runs = [_record(case, script, options) for case in cases if case.id in chosen for script in TURNS]
    totals = {script: [each.total for each in runs if each.script == script] for script in TURNS}
    figures = [
        _figure("First request of the tool loop", max(r.first_of_the_loop for r in runs), 3000, "The largest."),
        _figure("Largest request", max(r.largest for r in runs), 8192, "With the room that it reserves for the reply."),
        _figure("A typical run", statistics.median(totals["typical"]), 60_000, "The median of all prompt tokens."),
        _figure("The greediest run", max(totals["greedy"]), None, "All prompt tokens."),
    ]
    return Measurement(figures=figures, cases=[each.row() for each in runs], notes=[COUNTING, NOTE])


def _figure(name: str, value: float, target: int | None, method: str) -> Figure:
    return Figure(name=name, value=value, unit="tokens", target=target, better="lower", method=method)


def _paystream() -> list[Case]:
    first_ids = {next(iter(scenario.descriptions_by_case)): scenario for scenario in load_scenarios()}
    return [cases_of(scenario)[0] for name, scenario in first_ids.items() if name.startswith(SCENARIOS)]


def _record(case: Case, script: str, options: Options) -> Traffic:
    look = {"show": ["__init__", "main"]}
    test = {"source": "def test_nothing():\n    assert True\n"}
    fix = {"edits": [{"path": "notes.txt", "search": "", "replace": "No cure."}]}
    stand_in = by_step(
        explore=_explorer(TURNS[script]),
        hypothesize=_a_cause,
        reproduce=[look, test, look, test],
        fix=[look, fix, look, fix],
    )
    with ModelServer(stand_in, window=10**6) as server, patch.dict(os.environ, server.environment):
        investigation = investigate(case)
    if investigation.report is None:
        raise InquestError(f"{case.id} ended without a report ({investigation.error}).")
    if options.reports:
        options.reports.mkdir(parents=True, exist_ok=True)
        bodies = json.dumps([asked.body for asked in server.asked], indent=2)
        (options.reports / f"{case.id}-{script}-requests.json").write_text(bodies, "utf-8")
    progress(f"{case.id}, {script}: {len(server.asked)} requests")
    return Traffic(case.id, script, server.asked)


def _explorer(turns: int) -> Callable[[Asked], Says]:
    """Pages through logs and code, and reads each source file that it is shown."""
    counter, read = itertools.count(), set[str]()

    def reply(asked: Asked) -> Says:
        turn = next(counter)
        if turn >= turns:
            return calls(("finish", {}))
        unread = [path for path in re.findall(r"(?m)^([\w/]+\.py):\d+:", asked.text) if path not in read][:1]
        read.update(unread)
        return calls(
            ("search_logs", {"pattern": ".", "offset": 20 * turn}),
            ("search_code", {"pattern": "def ", "offset": 30 * turn}),
            *([("read_file", {"path": path}) for path in unread] or [("list_commits", {})]),
        )

    return reply


def _a_cause(asked: Asked) -> object:
    line = max(asked.text.partition("summarise_logs")[2].splitlines()[1:6], key=len, default="")[:150]
    return {"hypotheses": [{"claim": line, "support": [{"receipt": "R1", "quote": line}]}]}
