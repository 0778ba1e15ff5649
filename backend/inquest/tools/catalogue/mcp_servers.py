"""The allowed tools of the project's MCP servers."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from inquest.domain.errors import SourceError
from inquest.domain.incident import Gap
from inquest.tools.tool import Tool, ToolResult, tool
from inquest.tools.workspace import Workspace, once_per_run

if TYPE_CHECKING:
    from inquest.sources.mcp_client import McpConnection

_MAX_NAME_CHARACTERS = 64
"""What model APIs accept."""
_MAX_DESCRIPTION_CHARACTERS = 600


@dataclass
class _Offer:
    tools: list[Tool] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)


def discover(workspace: Workspace) -> list[Tool]:
    return [found for offer in _offers(workspace) for found in offer.tools]


@tool("mcp", available=lambda workspace: workspace.project.mcp, for_model=False)
def survey_mcp_servers(workspace: Workspace) -> ToolResult:
    """See which tools the MCP servers offer."""
    names = [found.name for found in discover(workspace)]
    gaps = [gap for offer in _offers(workspace) for gap in offer.gaps]
    return ToolResult("\n".join(names), f"{len(names)} tools", "inquest doctor", "ok" if names else "empty", gaps=gaps)


@once_per_run
def _offers(workspace: Workspace) -> list[_Offer]:
    with ThreadPoolExecutor() as threads:
        return list(threads.map(partial(_offer, workspace), workspace.project.mcp))


def _offer(workspace: Workspace, server: str) -> _Offer:
    from inquest.sources.mcp_client import connect_to_server

    settings = workspace.project.mcp[server]
    try:
        connection = workspace.cleanup.enter_context(connect_to_server(server, settings))
        listed = connection.allowed_tools()
    except SourceError as error:
        return _Offer(gaps=[Gap(what=f"MCP server {server}", why=str(error))])
    tools = [
        Tool(
            name=re.sub(r"[^a-zA-Z0-9_-]", "_", f"{server}__{found.name}")[:_MAX_NAME_CHARACTERS],
            description=(found.description or "")[:_MAX_DESCRIPTION_CHARACTERS],
            source="mcp",
            group=settings.group,
            run=partial(_call, connection, found.name),
            foreign_schema={"type": "object", **found.input_schema},
        )
        for found in listed.items
    ]
    return _Offer(tools, [Gap(what=f"MCP server {server}", why=notice) for notice in listed.notices])


def _call(connection: "McpConnection", name: str, _: Workspace, /, **arguments: Any) -> ToolResult:
    text = connection.call(name, arguments)
    how_to_see = f"Call {name} on the MCP server {connection.name} with {json.dumps(arguments, ensure_ascii=False)}"
    summary = f"{len(text.splitlines())} lines from {connection.name}"
    return ToolResult(text, summary, how_to_see, "ok" if text.strip() else "empty")
