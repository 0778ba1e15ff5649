"""Declaring a tool: its signature and docstring give both its schema and its validator."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model

from inquest.domain.evidence import ToolStatus
from inquest.domain.incident import Gap
from inquest.tools.workspace import Workspace

Group = Literal["code", "docs", "incidents"]


@dataclass
class ToolResult:
    output: str
    """Quotable text, one fact a line. It says how much of the total it shows."""
    summary: str
    how_to_see: str = ""
    status: ToolStatus = "ok"
    data: Any = None
    """The same findings as a model or JSON value, for code."""
    gaps: list[Gap] = field(default_factory=list)


@dataclass
class Tool:
    name: str
    description: str
    source: str
    group: Group
    run: Callable[..., ToolResult]
    """Takes the workspace, then the arguments by name. Raises SourceError or BadInputError when it cannot answer."""
    available: Callable[[Workspace], object] = lambda workspace: True
    for_model: bool = True
    """False for tools that only the graph calls; every schema that a model sees costs tokens."""
    foreign_schema: dict[str, Any] | None = None
    """For a tool of another server, which validates its own arguments."""

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.run, include_extras=True)
        _, *parameters = inspect.signature(self.run).parameters.values()
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)

    @property
    def schema(self) -> dict[str, Any]:
        return self.foreign_schema or self._arguments.model_json_schema()

    def validate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments if self.foreign_schema else dict(self._arguments.model_validate(arguments))


def tool(
    source: str,
    group: Group = "incidents",
    available: Callable[[Workspace], object] = lambda workspace: True,
    for_model: bool = True,
) -> Callable[[Callable[..., ToolResult]], Tool]:
    """Declare a tool. Those in the modules of `inquest.tools.catalogue` are registered."""

    def declare(run: Callable[..., ToolResult]) -> Tool:
        return Tool(run.__name__, inspect.getdoc(run) or "", source, group, run, available, for_model)

    return declare
