"""Runs tools, and turns whatever they return or raise into a masked receipt."""

import logging
from functools import cached_property
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from inquest.domain.base import Model
from inquest.domain.discovery import modules_of
from inquest.domain.errors import CancelledError, InquestError
from inquest.domain.evidence import Receipt, ToolCall
from inquest.domain.incident import Gap
from inquest.domain.masking import mask, mask_json
from inquest.tools.tool import Tool, ToolResult
from inquest.tools.workspace import Workspace

MAX_OUTPUT_CHARACTERS = 40_000

logger = logging.getLogger(__name__)


class Answer(Model):
    receipt: Receipt
    data: Any = None
    gaps: list[Gap] = []


class Registry:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """The catalogue's tools that this project can use. A module may add more through `discover(workspace)`."""
        found: list[Tool] = []
        for module in modules_of("inquest.tools.catalogue"):
            found += [value for value in vars(module).values() if isinstance(value, Tool)]
            if hasattr(module, "discover"):
                found += module.discover(self.workspace)
        return {tool.name: tool for tool in found if tool.available(self.workspace)}

    def call(self, call: ToolCall, receipt_id: str) -> Answer:
        result = self._run(call)
        receipt = Receipt(
            id=receipt_id,
            tool=call.tool,
            arguments=mask_json(call.arguments),
            output=_shortened(mask(result.output.replace("\0", "").encode(errors="replace").decode())),
            status=result.status,
            summary=mask(result.summary),
            how_to_see=mask(result.how_to_see),
            source=self.tools[call.tool].source if call.tool in self.tools else "",
        )
        data, gaps = mask_json(to_jsonable_python([result.data, result.gaps], fallback=str, inf_nan_mode="null"))
        return Answer(receipt=receipt, data=data, gaps=gaps)

    def _run(self, call: ToolCall) -> ToolResult:
        tool = self.tools.get(call.tool)
        if tool is None:
            return _failure(f"There is no tool {call.tool!r}; use one of: {', '.join(self.tools)}.")
        try:
            arguments = tool.validate(call.arguments)
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return _failure(f"Wrong arguments ({problems}). It takes: {', '.join(tool.schema.get('properties', {}))}.")
        try:
            return tool.run(self.workspace, **arguments)
        except CancelledError:
            raise
        except InquestError as error:
            return _failure(str(error))
        except Exception as error:
            # One broken tool must not cost the engineer the report; the failure is shown as a gap.
            logger.debug("Tool %s failed", call.tool, exc_info=True)
            return _failure(f"{call.tool} failed unexpectedly ({type(error).__name__}: {error}).")


def _failure(message: str) -> ToolResult:
    return ToolResult(output=message, summary=message, status="error")


def _shortened(output: str) -> str:
    if len(output) <= MAX_OUTPUT_CHARACTERS:
        return output
    half = MAX_OUTPUT_CHARACTERS // 2
    return f"{output[:half]}\n[{len(output) - 2 * half:,} of {len(output):,} characters left out]\n{output[-half:]}"
