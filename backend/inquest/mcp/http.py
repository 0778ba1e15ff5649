"""One MCP request over streamable HTTP."""

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from inquest.mcp.server import ToolServer


class McpResponse(Response):
    """It keeps no session, so every request is authorised anew and any replica can answer it."""

    def __init__(self, server: ToolServer) -> None:
        super().__init__()
        self._sessions = StreamableHTTPSessionManager(server.protocol, json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._sessions.run():
            await self._sessions.handle_request(scope, receive, send)
