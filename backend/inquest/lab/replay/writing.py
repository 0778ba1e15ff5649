"""Writes the test that a maintainer will read."""

import ast
import dataclasses
import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any

from inquest.lab.replay.finding import Check
from inquest.lab.replay.probe.pages import figures_on, is_figure_of_a_page
from inquest.lab.replay.probe.script import Script
from inquest.lab.replay.probe.source import block, file_source, with_imports_first

_HELPER_IMPORTS = [
    *(f"import {name}" for name in ("asyncio", "contextlib", "gc", "html", "logging", "re", "sqlite3", "time")),
    "from collections.abc import Iterator",
    "from typing import Any",
    "from unittest import mock",
]
_METHODS = {
    ast.Eq: "assertEqual",
    ast.Is: "assertIs",
    ast.LtE: "assertLessEqual",
    ast.GtE: "assertGreaterEqual",
    ast.Gt: "assertGreater",
    ast.In: "assertIn",
    ast.NotIn: "assertNotIn",
}


def stem_for(script: Script, outcome: str) -> str:
    """Such as `post_orders_pay_succeeds`."""
    words = [
        word for word in re.findall(r"[a-z][a-z0-9]*", script.subject.lower()) if not re.fullmatch(r"api|v\d+", word)
    ]
    return "_".join([*words[:5], outcome])


def write_test(script: Script, checks: list[Check], name: str, summary: str) -> str:
    meters = {check.meter: check.variable for check in checks if check.meter}
    action = _without_repetition(script.action)
    if meters:
        action = [
            block(
                f"with {', '.join(f'{meter.__name__}() as {variable}' for meter, variable in meters.items())}:", action
            )
        ]
    # The status comes first, since an error's body has none of the other values.
    assertions = sorted(dict.fromkeys(c.assertion for c in checks), key=lambda each: "response.status_code" not in each)
    if script.stage.is_test_case:
        assertions = list(map(_as_unittest, assertions))
    body = _without_unused_names(
        [*script.setup, *[""] * bool(script.setup), *action, *[""] * bool(action and assertions), *assertions]
    )
    helpers: list[Callable[..., Any]] = [*meters, *[figures_on] * any(map(is_figure_of_a_page, assertions))]
    stage = dataclasses.replace(
        script.stage,
        support=with_imports_first(script.stage.support, [*_HELPER_IMPORTS * bool(helpers), *map(_source_of, helpers)]),
        fixtures=[*script.stage.fixtures, *(check.fixture for check in checks if check.fixture)],
    )
    return file_source(stage, f"test_{name}", body, _docstring(summary))


def _as_unittest(assertion: str) -> str:
    """Outside pytest, a bare `assert` would not show the values."""
    match ast.parse(assertion).body[0]:
        case ast.Assert(test=ast.Compare(left=left, ops=[operator], comparators=[right])) if type(operator) in _METHODS:
            first, second = (ast.get_source_segment(assertion, side) for side in (left, right))
            return f"self.{_METHODS[type(operator)]}({first}, {second})"
    return assertion


def _source_of(helper: Callable[..., Any]) -> str:
    return re.sub(r" +# type: .*", "", inspect.getsource(helper)).rstrip()


def _docstring(summary: str) -> str:
    """The summary quotes a log, whose text must not end the string."""
    plain = "".join(each if each.isprintable() else " " for each in summary).replace("\\", "\\\\").replace('"', "'")
    lines = textwrap.wrap(plain, 94, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines) + "\n" * (len(lines) > 1)


def _without_repetition(action: list[str]) -> list[str]:
    sent = "".join(action[-1:]).removeprefix("response = ")
    if action[-2:-1] != [f"first = {sent}"] or "\n" not in sent or sent.startswith("await "):
        return action
    return [*action[:-2], block("def send():", [f"return {sent}"]), "", "first = send()", "response = send()"]


def _without_unused_names(body: list[str]) -> list[str]:
    """The search names every answer in order to watch it."""
    tidy = []
    for index, statement in enumerate(body):
        named = re.match(
            r"(\w+) = ((?:self\.)?\w+\.(?:get|post|put|patch|delete)\(.*\))\.(?:get_)?json\(\)$", statement, re.DOTALL
        )
        named = named or re.match(r"(first|result(?:_\d+)?) = (.*)", statement, re.DOTALL)
        is_used = named and any(named[1] in _names(later) for later in body[index + 1 :])
        tidy.append(named[2] if named and not is_used else statement)
    return tidy


def _names(statement: str) -> set[str]:
    tree = ast.parse(statement + " pass" * statement.endswith(":"))
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
