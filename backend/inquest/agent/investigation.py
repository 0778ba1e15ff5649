"""Starts, resumes and reopens the graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Command

from inquest.agent.graph import build_graph
from inquest.agent.nodes.report import latest_report
from inquest.agent.run import Run
from inquest.domain.actions import ActionResult, Decision
from inquest.domain.errors import ConflictError
from inquest.domain.incident import Incident
from inquest.domain.journal import Journal
from inquest.domain.report import Report
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.tools.workspace import Workspace

# A backstop only: each loop has a bound of its own, in `Limits`.
_MAX_STEPS = 1000


class _Thread:
    def __init__(self, run: Run, checkpointer: BaseCheckpointSaver[Any]) -> None:
        self.run = run
        self._graph = build_graph(run, checkpointer)
        self._options: RunnableConfig = {"configurable": {"thread_id": run.journal.id}, "recursion_limit": _MAX_STEPS}
        state = self._graph.get_state(self._options)
        self.is_new = state.created_at is None
        self.is_waiting = bool(state.interrupts)
        self.was_cut_short = bool(state.tasks) and not self.is_waiting
        run.load(state.values.get("step", 0))

    def advance(self, given: Any) -> None:
        self._graph.invoke(given, self._options, durability="sync")


@contextmanager
def _open(
    journal: Journal, config: Config, project: Project, incident: Incident, checkpointer: BaseCheckpointSaver[Any]
) -> Iterator[_Thread]:
    with Workspace(config, project, incident) as workspace:
        yield _Thread(Run(journal, workspace), checkpointer)


def investigate(
    journal: Journal, config: Config, project: Project, incident: Incident, checkpointer: BaseCheckpointSaver[Any]
) -> Report:
    """Run to the report: from the start, from where a crash left it, or again for hints that came after it."""
    with _open(journal, config, project, incident, checkpointer) as thread:
        if thread.is_new:
            thread.advance({"step": 0})
        elif thread.was_cut_short:
            thread.advance(None)
        while len(journal.hints()) > len(thread.run.case.hints):
            thread.advance({"step": thread.run.case.step})
        return latest_report(thread.run)


def decide(
    journal: Journal,
    config: Config,
    project: Project,
    incident: Incident,
    checkpointer: BaseCheckpointSaver[Any],
    decision: Decision,
) -> ActionResult | None:
    """Resume at the approval. An action that fails stays on offer."""
    with _open(journal, config, project, incident, checkpointer) as thread:
        offer = thread.run.case.offer
        if offer is None or offer.digest != decision.digest:
            raise ConflictError("That is not the content on offer; reload the report and decide again.")
        if thread.is_waiting and thread.run.case.decision != decision:
            thread.advance(Command(resume=decision.model_dump(mode="json")))
        elif thread.was_cut_short:
            thread.advance(None)
        return thread.run.case.action if decision.approved else None
