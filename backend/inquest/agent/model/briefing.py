"""Renders the reasoner's prompts from the case file."""

from inquest.agent.case import CaseFile
from inquest.domain.evidence import Receipt
from inquest.llm import Prompt, ToolSpec, render_prompt
from inquest.tools.registry import Registry


def brief(template: str, case: CaseFile, **variables: object) -> Prompt:
    surveyed = [receipt for receipt in case.receipts if receipt.id in case.survey.receipts.values()]
    return render_prompt("inquest.agent.model", template, case=case, survey=surveyed, **variables)


def explored(case: CaseFile) -> list[Receipt]:
    """What the tool loop has returned, oldest first."""
    ids = dict.fromkeys(name for turn in case.turns for name in turn.receipts)
    return [receipt for name in ids if name not in case.survey.receipts.values() and (receipt := case.receipt(name))]


def offered_tools(registry: Registry) -> list[ToolSpec]:
    tools = [tool for tool in registry.tools.values() if tool.for_model]
    return [ToolSpec(tool.name, tool.description.partition("\n\n")[0], tool.schema, tool.validate) for tool in tools]
