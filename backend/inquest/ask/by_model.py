"""A model writes SQL, mends its errors and reads notes. Code then checks each number of its answer."""

import json
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from inquest.ask.analyst.definitions import contents
from inquest.ask.dataset import Dataset
from inquest.ask.numbers import unsupported
from inquest.ask.worksheet import Worksheet
from inquest.domain.ask import Chart, Exchange, Query, Turn
from inquest.domain.base import Model
from inquest.domain.evidence import ToolCall
from inquest.llm import ModelClient, Prompt, ToolSpec, UnusableReplyError, render_prompt
from inquest.sources.sql import QueryError
from inquest.tools.registry import Registry

_STEPS = 6
_CALLS_A_STEP = 5
_ROWS_SHOWN = 40
_REMEMBERED_TURNS = 4


class _RunSql(Model):
    sql: str
    title: str = "Query"
    chart: Literal["line", "bar"] | None = Field(default=None, description="Draws the second column against the first.")


class _ReadDoc(Model):
    name: str


class _Reply(Model):
    answer: str = Field(description="Plain text, with a line for each item of a list.")
    answered: bool = Field(default=True, description="False if the data and the docs do not hold the answer.")


@dataclass
class Inquiry:
    model: ModelClient
    dataset: Dataset
    servers: Registry | None
    """Holds the tools of the MCP servers that serve docs."""
    earlier: list[Exchange]
    draft: Turn
    """The answer that the rules gave."""
    steps: dict[str, str] = field(default_factory=dict)
    """Each call, and what came of it."""
    read: list[str] = field(default_factory=list)

    def answer(self) -> Turn:
        work, tools = Worksheet(self.dataset.database), self._tools()
        for _ in range(_STEPS):
            chosen = self.model.choose_tools("ask", self._prompt(may_call=True), tools)[:_CALLS_A_STEP]
            calls = {f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False)}": call for call in chosen}
            if calls.keys() <= self.steps.keys():
                break
            self.steps |= {name: self._call(call, work) for name, call in calls.items() if name not in self.steps}

        def check(reply: _Reply) -> None:
            if not reply.answer.strip():
                raise UnusableReplyError("The answer is empty.")
            if invented := self._unsupported(reply.answer, [*work.queries, *self.draft.queries]):
                raise UnusableReplyError(
                    f"No query gave {', '.join(invented[:8])}. State only numbers from the results."
                )

        reply = self.model.ask("ask", self._prompt(may_call=False), _Reply, "large", check)
        leans_on_draft = not work.queries or self._unsupported(reply.answer, work.queries)
        return Turn(
            question=self.draft.question,
            answered=reply.answered,
            answer=reply.answer.strip(),
            focus=self.draft.focus,
            queries=work.queries + (self.draft.queries if leans_on_draft else []),
            notes=work.notes,
            reasoner=self.model.name,
        )

    def _unsupported(self, answer: str, queries: list[Query]) -> list[str]:
        """Dates, hours and the playbook's thresholds need no query."""
        scope = self.draft.focus.scope.model_dump_json().replace(",", " ")
        texts = [self.draft.question, scope, contents(self.dataset), *self.read]
        texts += [] if self.draft.queries else [self.draft.answer]
        return unsupported(answer, queries, {table.name for table in self.dataset.database.tables}, texts)

    def _tools(self) -> list[ToolSpec]:
        tools = [ToolSpec("run_sql", "Run one DuckDB SELECT.", _RunSql.model_json_schema(), _RunSql.model_validate)]
        if self.dataset.playbook.documents:
            about = "Read a playbook or the schema notes, by name."
            tools.append(ToolSpec("read_doc", about, _ReadDoc.model_json_schema(), _ReadDoc.model_validate))
        remote = self.servers.tools.values() if self.servers else []
        return tools + [
            ToolSpec(tool.name, tool.description, tool.schema)
            for tool in remote
            if (tool.source, tool.group) == ("mcp", "docs")
        ]

    def _call(self, call: ToolCall, work: Worksheet) -> str:
        if call.tool == "run_sql":
            return _run_sql(_RunSql.model_validate(call.arguments), work)
        if self.servers and call.tool != "read_doc":
            text = self.servers.call(call, "R1").receipt.output
        else:
            documents = self.dataset.playbook.documents
            text = documents.get(
                str(call.arguments["name"]), f"There is no such doc; choose from: {', '.join(documents)}."
            )
        self.read.append(text)
        return text

    def _prompt(self, may_call: bool) -> Prompt:
        return render_prompt(
            "inquest.ask",
            "answer",
            may_call=may_call,
            schema="\n".join([*self.dataset.database.schema(), contents(self.dataset)]),
            docs=list(self.dataset.playbook.documents),
            earlier=self.earlier[-_REMEMBERED_TURNS:],
            draft=self.draft,
            steps=self.steps,
        )


def _run_sql(asked: _RunSql, work: Worksheet) -> str:
    try:
        rows = work.run(asked.title[:120], asked.sql)
    except QueryError as error:
        return str(error)
    query = work.queries[-1]
    if asked.chart and len(rows) > 1 and len(query.columns) > 1:
        query.chart = Chart(kind=asked.chart, x=query.columns[0], y=query.columns[1])
    shown = [json.dumps(list(row.values()), ensure_ascii=False) for row in rows[:_ROWS_SHOWN]]
    count = f"{len(shown)} of {'over ' if query.is_cut else ''}{len(rows)} rows"
    return "\n".join([json.dumps(query.columns, ensure_ascii=False), *shown, count])
