"""MCP servers whose tools join the registry."""

from typing import Literal, Self

from pydantic import Field, model_validator

from inquest.settings.section import Section, WebAddress


class McpServer(Section):
    """One [projects.NAME.mcp.SERVER] table."""

    allow: list[str] = Field(min_length=1)
    """The exact names of the tools that may be called. They run without approval, so list only those that read."""
    command: list[str] = []
    env: dict[str, str] = {}
    secret_env: list[str] = []
    """Environment variables that are passed on to the command, and masked. It inherits no other secret."""
    url: WebAddress | None = None
    transport: Literal["http", "sse"] = "http"
    token_env: str | None = None
    headers: dict[str, str] = {}
    group: Literal["code", "docs", "incidents"] = "incidents"
    timeout: float = Field(default=30, gt=0)

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        return self
