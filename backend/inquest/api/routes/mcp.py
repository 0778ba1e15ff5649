"""MCP over HTTP, behind the same sign-in, roles and limits as the rest of the API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request, Response

from inquest.api.access import Ctx, Viewer
from inquest.mcp.toolbox import Toolbox
from inquest.service.projects import choose_project
from inquest.tools.tool import Group


@asynccontextmanager
async def _keep_toolboxes(_: FastAPI) -> AsyncIterator[dict[str, dict[str, Toolbox]]]:
    toolboxes: dict[str, Toolbox] = {}
    yield {"toolboxes": toolboxes}
    for toolbox in toolboxes.values():
        toolbox.close()


router = APIRouter(lifespan=_keep_toolboxes)


@router.post("/mcp", include_in_schema=False)
def serve_mcp(
    request: Request,
    context: Ctx,
    user: Viewer,
    project: str | None = None,
    group: Annotated[list[Group] | None, Query()] = None,
) -> Response:
    from inquest.mcp.http import McpResponse
    from inquest.mcp.server import ToolServer

    chosen = choose_project(context, user, project, "viewer")
    toolbox = request.state.toolboxes.setdefault(chosen.name, Toolbox(context, chosen))
    return McpResponse(ToolServer(context, user, toolbox, group or []))
