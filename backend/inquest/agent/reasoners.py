"""Chooses the reasoner for a run."""

from inquest.agent.analyst.reasoner import Analyst
from inquest.agent.reasoner import Reasoner
from inquest.domain.journal import Journal
from inquest.llm import open_model
from inquest.tools.registry import Registry


def choose_reasoner(journal: Journal, registry: Registry) -> Reasoner:
    model = open_model(registry.workspace.config, journal)
    if model is None:
        return Analyst()
    from inquest.agent.model.reasoner import ModelReasoner

    return ModelReasoner(registry.workspace.cleanup.enter_context(model), Analyst(), journal, registry)
