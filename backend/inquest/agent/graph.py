"""The investigation graph. The store is the truth; a checkpoint holds only the number of the last step."""

from collections.abc import Callable
from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from inquest.agent.nodes import approval, experiments, reasoning, report, survey, verify
from inquest.agent.run import Run

Node = Callable[[Run], str]
"""Does one step, and names the next."""

NODES: dict[str, tuple[Node, tuple[str, ...]]] = {
    "triage": (survey.triage, ("survey",)),
    "survey": (survey.survey, ("plan",)),
    "plan": (reasoning.plan, ("explore",)),
    "explore": (reasoning.explore, ("explore", "hypothesize")),
    "hypothesize": (reasoning.hypothesize, ("verify",)),
    "verify": (verify.verify, ("plan", "reproduce")),
    "reproduce": (experiments.reproduce, ("bisect", "score")),
    "bisect": (experiments.bisect, ("score",)),
    "score": (report.score, ("plan", "fix", "report")),
    "fix": (experiments.fix, ("fix", "score")),
    "report": (report.report, ("approval", END)),
    "approval": (approval.approval, ("act", END)),
    "act": (approval.act, ("approval", END)),
    "reopen": (reasoning.reopen, ("plan",)),
}


class State(TypedDict):
    step: int


def build_graph(run: Run, checkpointer: BaseCheckpointSaver[Any] | None) -> CompiledStateGraph[State]:
    graph = StateGraph(State)
    for name, (node, destinations) in NODES.items():
        graph.add_node(name, _stored(run, node), destinations=destinations)
    graph.add_conditional_edges(START, lambda state: "reopen" if state["step"] else "triage", ["triage", "reopen"])
    return graph.compile(checkpointer=checkpointer)


def _stored(run: Run, node: Node) -> Any:
    def step(state: State) -> Command[str]:
        run.stop_if_cancelled()
        run.load(state["step"])
        following = node(run)
        return Command(goto=following, update={"step": run.save()})

    return step
