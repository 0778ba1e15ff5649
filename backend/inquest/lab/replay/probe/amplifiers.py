"""Ways to send a request, for faults that one request alone does not show."""

import dataclasses
import re
from typing import Any

from .conversation import Conversation
from .literals import Code, joined, literal
from .payloads import positions
from .script import Script
from .source import block, with_imports_first
from .steps import Step

REPEATS = 25
"""More than the usual pool of five connections and ten in reserve."""
BURST = 8
CROWD = 12
_UNIQUE = r"mail|reference|idempotency|order_id"
_UNIQUE_OR_A_REFERENCE = r"name|sku|slug|title|code$|number|isbn"


def twice(talk: Conversation, step: Step) -> Script:
    return talk.script([dataclasses.replace(step, variable="first"), step], manner="when it is sent twice")


def after_many(talk: Conversation, earlier: Step, step: Step) -> Script:
    script = talk.script([step], manner=f"after {REPEATS} requests to {earlier.endpoint}")
    script.action.insert(
        0,
        block(
            f"for _ in range({REPEATS}):",
            [f"earlier = {earlier.expression(talk.harness)}", "assert earlier.status_code < 500"],
        ),
    )
    script.is_invented = True
    return script


def in_a_burst(talk: Conversation, step: Step) -> Script:
    """Earlier requests of the same kind were part of the race, so they are not sent beforehand."""
    earlier = [each for each in talk.steps if each.endpoint != step.endpoint]
    script = talk.script([step], earlier, f"when {BURST} arrive at once")
    sent = step.expression(talk.harness)
    if talk.harness.stage.is_async:
        imports, action = (
            ["import asyncio"],
            [f"responses = await asyncio.gather(*({sent.removeprefix('await ')} for _ in range({BURST})))"],
        )
    else:
        imports = ["from concurrent.futures import ThreadPoolExecutor", "from threading import Barrier"]
        threads = block(
            f"with ThreadPoolExecutor({BURST}) as threads:", [f"responses = list(threads.map(send, range({BURST})))"]
        )
        action = [
            f"together = Barrier({BURST})\n",
            block("def send(_):", ["together.wait()", f"return {sent}"]) + "\n",
            threads,
        ]
    stage = dataclasses.replace(script.stage, support=with_imports_first(script.stage.support, imports))
    watched = [
        "sum(each.status_code < 300 for each in responses)",
        "sum(each.status_code >= 500 for each in responses)",
    ]
    watched.append("len({each.text for each in responses if each.status_code < 300})")
    return dataclasses.replace(script, stage=stage, action=action, watched=watched, is_invented=True)


def distinct(talk: Conversation, creator: Step) -> Step:
    """The step with `number` in each value that may have to be unique, unless the app then refuses it."""
    options = []
    for names in (f"{_UNIQUE}|{_UNIQUE_OR_A_REFERENCE}", _UNIQUE):
        step = creator
        for at, value in positions(creator.parts):
            if isinstance(value, str) and at[0] in ("body", "headers") and re.search(names, str(at[-1]).lower()):
                step = step.having(at, _numbered(value))
        options.append(step)
    trial = talk.script(options[:1])
    trial.setup.append("number = 0")
    return options[0] if options[0] == options[1] or talk.runner.one(trial).has_succeeded else options[1]


def in_a_crowd(talk: Conversation, creator: Step, step: Step) -> Script:
    """With many rows, so that work done for each row shows."""
    script = talk.script([step], manner=f"after {CROWD} requests to {creator.endpoint}")
    script.setup.append(block(f"for number in range({CROWD}):", [creator.expression(talk.harness)]))
    return script


def with_long_lists(talk: Conversation, step: Step) -> list[Script]:
    """With many items in the request, or in the one that made what it reads."""
    steps = [*talk.steps, step]
    lists = [
        (i, at, value)
        for i, each in enumerate(steps)
        for at, value in positions(each.parts["body"])
        if isinstance(value, list) and value
    ]
    for index, at, value in lists[-1:]:
        steps[index] = steps[index].having(("body", *at), Code(f"{literal(value[:1])} * {CROWD}"))
    return [talk.script(steps[-1:], steps[:-1], f"with {CROWD} items")] if lists else []


def _numbered(text: str) -> Any:
    name, at, domain = text.partition("@")
    return joined([name, Code("number"), at, domain])
