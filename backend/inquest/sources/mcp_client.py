"""A blocking client for MCP servers, over stdio, streamable HTTP and legacy SSE."""

import json
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TextIO, TypeVar

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from inquest.domain.errors import SourceError
from inquest.settings.mcp import McpServer
from inquest.settings.section import secret_from
from inquest.sources.http import MAX_PAGES, Page

Result = TypeVar("Result")


@dataclass
class McpConnection:
    name: str
    settings: McpServer
    portal: BlockingPortal
    client: Client

    def allowed_tools(self) -> Page[types.Tool]:
        """Those of the allow-list that the server has, with a notice of those that it lacks."""
        tools = [tool for tool in self._wait(self._list_tools) if tool.name in self.settings.allow]
        missing = ", ".join(sorted(set(self.settings.allow) - {tool.name for tool in tools}))
        notice = f"The MCP server {self.name} has no tool {missing}; mend its allow list."
        return Page(tools, None, [notice] if missing else [])

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        result = self._wait(lambda: self.client.call_tool(tool, arguments))
        text = "\n".join(map(_text, result.content))
        if result.is_error:
            raise SourceError(f"The MCP server {self.name} refused {tool}: {' '.join(text.split())[:500]}")
        return text or (json.dumps(result.structured_content, ensure_ascii=False) if result.structured_content else "")

    async def _list_tools(self) -> list[types.Tool]:
        tools, cursor = [], None
        for _ in range(MAX_PAGES):
            page = await self.client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                break
        return tools

    def _wait(self, work: Callable[[], Awaitable[Result]]) -> Result:
        async def bounded() -> Result:
            with anyio.fail_after(self.settings.timeout):
                return await work()

        try:
            return self.portal.call(bounded)
        except Exception as error:
            raise _failure(self.name, self.settings, error) from error


@contextmanager
def connect_to_server(name: str, settings: McpServer) -> Iterator[McpConnection]:
    """The session lives in a thread of its own, and may be used from any other."""
    with ExitStack() as stack:
        complaints = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
        portal = stack.enter_context(start_blocking_portal())
        statuses: list[int] = []
        session = portal.wrap_async_context_manager(_session(settings, complaints, statuses))
        try:
            client = session.__enter__()
        except Exception as error:
            complaints.seek(0)
            said = [f"HTTP {status}" for status in statuses if status >= 400][-1:] or complaints.readlines()[-1:]
            raise _failure(name, settings, error, "".join(said).strip()) from error
        try:
            yield McpConnection(name, settings, portal, client)
        finally:
            # A server that died has already failed the call that met it.
            with suppress(Exception):
                session.__exit__(None, None, None)


@asynccontextmanager
async def _session(settings: McpServer, complaints: TextIO, statuses: list[int]) -> AsyncIterator[Client]:
    async def note(response: httpx2.Response) -> None:
        statuses.append(response.status_code)

    token = {"Authorization": f"Bearer {secret_from(settings.token_env)}"} if settings.token_env else {}
    headers = {**settings.headers, **token}
    with anyio.fail_after(settings.timeout) as start_up:
        async with AsyncExitStack() as stack:
            if settings.url is None:
                environment = {**settings.env, **{name: secret_from(name) for name in settings.secret_env}}
                program = StdioServerParameters(command=settings.command[0], args=settings.command[1:], env=environment)
                transport = stdio_client(program, complaints)
            elif settings.transport == "sse":
                transport = sse_client(settings.url, headers, timeout=settings.timeout)
            else:
                http = httpx2.AsyncClient(headers=headers, timeout=settings.timeout, event_hooks={"response": [note]})
                await stack.enter_async_context(http)
                transport = streamable_http_client(settings.url, http_client=http, keep_open_on_network_error=True)
            client = await stack.enter_async_context(Client(transport))
            start_up.deadline = float("inf")
            yield client


def _failure(name: str, settings: McpServer, error: BaseException, said: str = "") -> SourceError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, SourceError):
        return error
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return SourceError(f"The MCP server {name} did not answer within {settings.timeout:g} s; raise its timeout.")
    reason = "; ".join(filter(None, [" ".join(str(error).split())[:200] or type(error).__name__, said[:200]]))
    return SourceError(f"The MCP server {name} failed ({reason}); check its command or url, and its credentials.")


def _text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    if isinstance(block, types.ResourceLink):
        return f"[a link to {block.uri}]"
    return f"[{block.type} content left out]"
