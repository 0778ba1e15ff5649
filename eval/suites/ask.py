"""Conversations with `inquest ask`, each in two phrasings. A turn is right if its answer holds every figure of a
reference query that SQLite runs on the same file. The data is generated and the questions are model-written; the
rules were developed against them, so this shows what works, and not how often an unseen phrasing does."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from conversations import others, script
from conversations.grading import Conversation
from conversations.stores import STORES
from harness.options import Options
from harness.running import run_inquest
from inquest.domain.ask import Transcript
from inquest.domain.errors import InquestError
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from tests.support.model_server import ModelServer

TITLE = "Questions about data"
METHODS = {
    "stores": ("The example, without a model", "Store totals by hour, with a playbook."),
    "scripted": ("The example, with a scripted model", "The script writes SQL and repeats results; no real model ran."),
    "payments": ("A list of events, without a model", "Another style of playbook; four questions must be declined."),
    "sales": ("Daily totals, without a model", "No playbook; two questions must be declined."),
}


def run(options: Options) -> Measurement:
    figures, cases = [], []
    with tempfile.TemporaryDirectory(prefix="inquest-ask-") as folder, ModelServer(script.reply) as model:
        conversations = {"payments": others.payments(Path(folder)), "sales": others.sales(Path(folder))}
        for name in options.select(METHODS, quick=["stores"]):
            variables = model.environment if name == "scripted" else {"INQUEST_MODEL": ""}
            rows = [
                row for phrasing in (0, 1) for row in _hold(name, conversations.get(name, STORES), phrasing, variables)
            ]
            right, (title, method) = sum(not row.failures for row in rows), METHODS[name]
            figures.append(Figure(name=title, value=right, out_of=len(rows), target=len(rows), method=method))
            cases += rows
    return Measurement(figures=figures, cases=cases)


def _hold(name: str, conversation: Conversation, phrasing: int, variables: Mapping[str, str]) -> list[CaseRow]:
    sources = ["--data", str(conversation.data), *(["--docs", str(conversation.docs)] if conversation.docs else [])]
    done = run_inquest(
        ["ask", *conversation.questions(phrasing), *sources, "--json"], conversation.data.parent, variables
    )
    if done.error:
        raise InquestError(f"The conversation {name} failed: {done.error}")
    rows = []
    for expected, turn in zip(conversation.turns, Transcript.model_validate_json(done.output).turns, strict=True):
        failures = conversation.failures(expected, turn)
        failures += ["the model's answer was not used"] if name == "scripted" and turn.reasoner == "analyst" else []
        values = {"Question": turn.question, "Queries": len(turn.queries)}
        rows.append(CaseRow(id=f"{name} {len(rows) + 1}{'ab'[phrasing]}", values=values, failures=failures))
    return rows
