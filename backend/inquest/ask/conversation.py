"""One turn of a conversation: the rules answer first, and a model, if there is one, takes it from there."""

from inquest.ask.analyst.answering import answer_by_rules
from inquest.ask.dataset import Dataset
from inquest.domain.ask import Exchange, Focus, Turn
from inquest.domain.incident import Incident
from inquest.domain.masking import mask_json
from inquest.domain.report import Usage
from inquest.llm import ModelError, open_model
from inquest.settings.config import Config
from inquest.settings.project import Project


def take_turn(
    config: Config, project: Project, dataset: Dataset, earlier: list[Exchange], question: str
) -> tuple[Turn, Usage]:
    turn, usage = answer_by_rules(question, dataset, earlier[-1].focus if earlier else Focus()), Usage()
    if model := open_model(config):
        from inquest.ask.by_model import Inquiry
        from inquest.tools.registry import Registry
        from inquest.tools.workspace import Workspace

        servers = {name: server for name, server in project.mcp.items() if server.group == "docs"}
        with model, Workspace(config, Project(mcp=servers), Incident(description=question)) as workspace:
            try:
                turn = Inquiry(model, dataset, Registry(workspace) if servers else None, earlier, turn).answer()
            except ModelError as error:
                turn.notes.insert(0, f"This answer was made without the model. {error}")
            turn.notes += [gap.why for gap in model.gaps]
            usage = model.usage
    turn.notes += dataset.notes
    return Turn.model_validate(mask_json(turn.model_dump(mode="json"))), usage
