"""A small MCP server made with the official SDK, for the ways in which the client must be careful."""

import os
import sys

import anyio
import uvicorn
from mcp import types
from mcp.server.mcpserver import MCPServer
from starlette.responses import Response

server = MCPServer("orders")


@server.tool()
def read_order(order: str):
    """Read an order."""
    resource = types.TextResourceContents(uri=f"orders://{order}", text="status: failed\npassword=hunter2024")
    return [types.TextContent(text="Found one"), types.EmbeddedResource(resource=resource)]


@server.tool()
def read_variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def delete_order(order: str) -> str:
    return "deleted"


@server.tool()
async def hang() -> str:
    await anyio.sleep_forever()


@server.tool()
def die() -> str:
    os._exit(1)


def serve_http(port, token):
    """Streamable HTTP at /mcp, and legacy SSE at /sse."""
    modern, legacy = server.streamable_http_app(), server.sse_app()

    async def app(scope, receive, send):
        if scope["type"] == "http" and dict(scope["headers"]).get(b"authorization") != f"Bearer {token}".encode():
            return await Response(status_code=401)(scope, receive, send)
        return await (modern if scope.get("path", "/mcp") == "/mcp" else legacy)(scope, receive, send)

    uvicorn.run(app, host="127.0.0.1", port=int(port))


if __name__ == "__main__":
    serve_http(*sys.argv[1:]) if sys.argv[1:] else server.run()
