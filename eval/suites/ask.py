"""Conversations with `inquest ask`, each in two phrasings. A turn is right if its answer holds every figure of a
reference query that SQLite runs on the same file."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from conversations import desks, others, script, shapes
from conversations.grading import Conversation
from conversations.stores import STORES
from harness.options import Options
from harness.running import run_inquest
from inquest.domain.ask import Transcript
from inquest.domain.errors import InquestError
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from tests.support.model_server import ModelServer

TITLE = "Questions about data"
NOTES = [
    "The data is generated and the questions are model-written. The rules were developed against them, so this shows "
    "what works, and not how often an unseen phrasing does.",
    "The scripted model writes SQL and repeats results; no real model ran.",
]
GENERATED = {
    "payments": (others.payments, "A list of payments, with another style of playbook"),
    "sales": (others.sales, "Daily totals, with no playbook"),
    "tickets": (desks.tickets, "A list of tickets, with flags and states"),
    "clinics": (desks.clinics, "Hourly averages, with a playbook of whole queries"),
    "readings": (shapes.readings, "One reading a row"),
    "signups": (shapes.signups, "One column a month"),
    "warehouses": (shapes.warehouses, "Daily rates and stock levels"),
}
EXAMPLES = {"stores": "The example, without a model", "scripted": "The example, with a scripted model"}


def run(options: Options) -> Measurement:
    figures, cases = [], []
    with tempfile.TemporaryDirectory(prefix="inquest-ask-") as folder, ModelServer(script.reply) as model:
        for name in options.select([*EXAMPLES, *GENERATED], quick=["stores"]):
            conversation = GENERATED[name][0](Path(folder)) if name in GENERATED else STORES
            variables = model.environment if name == "scripted" else {"INQUEST_MODEL": ""}
            rows = [row for phrasing in (0, 1) for row in _hold(name, conversation, phrasing, variables)]
            unanswerable = 2 * sum(not turn.answered for turn in conversation.turns)
            figures.append(
                Figure(
                    name=EXAMPLES.get(name) or GENERATED[name][1],
                    value=sum(not row.failures for row in rows),
                    out_of=len(rows),
                    target=len(rows),
                    method=f"Turns that agree with the reference query; {unanswerable} of them must be declined.",
                )
            )
            cases += rows
    return Measurement(figures=figures, cases=cases, notes=NOTES)


def _hold(name: str, conversation: Conversation, phrasing: int, variables: Mapping[str, str]) -> list[CaseRow]:
    sources = ["--data", str(conversation.data), *(["--docs", str(conversation.docs)] if conversation.docs else [])]
    done = run_inquest(
        ["ask", *conversation.questions(phrasing), *sources, "--json"], conversation.data.parent, variables
    )
    if done.error:
        raise InquestError(f"The conversation {name} failed: {done.error}")
    rows: list[CaseRow] = []
    for expected, turn in zip(conversation.turns, Transcript.model_validate_json(done.output).turns, strict=True):
        failures = conversation.failures(expected, turn)
        failures += ["the model's answer was not used"] if name == "scripted" and turn.reasoner == "analyst" else []
        values = {"Question": turn.question, "Queries": len(turn.queries)}
        rows.append(CaseRow(id=f"{name} {len(rows) + 1}{'ab'[phrasing]}", values=values, failures=failures))
    return rows
