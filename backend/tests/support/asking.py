"""Holds a conversation about data in this process."""

from inquest.ask.conversation import take_turn
from inquest.ask.dataset import open_dataset
from inquest.settings.config import Config
from inquest.settings.project import Project


class Asker:
    def __init__(self, data, docs=None, project=None):
        self.project = project or Project()
        self.project.ask = self.project.ask.model_copy(update={"data": [data], "docs": [docs] if docs else []})
        self.dataset = open_dataset(self.project)

    def __call__(self, *questions, config=None):
        turns = []
        for question in questions:
            turns.append(take_turn(config or Config(), self.project, self.dataset, turns, question)[0])
        return turns
