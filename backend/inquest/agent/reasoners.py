"""Chooses the reasoner for a run."""

from inquest.agent.analyst.reasoner import Analyst
from inquest.agent.reasoner import Reasoner
from inquest.domain.journal import Journal
from inquest.tools.registry import Registry


def choose_reasoner(journal: Journal, registry: Registry) -> Reasoner:
    return Analyst()
