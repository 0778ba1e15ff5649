"""The data that questions are answered from."""

from typing import Any

from pydantic import Field

from inquest.settings.section import ConfiguredPath, Section


class RemoteNote(Section):
    """A call to an MCP server that returns a playbook or schema notes as Markdown."""

    server: str
    tool: str
    arguments: dict[str, Any] = {}


class AskSettings(Section):
    """The [projects.NAME.ask] table."""

    data: list[ConfiguredPath] = []
    docs: list[ConfiguredPath] = []
    """Playbooks and schema notes. Without any, the project's docs are read."""
    remote_docs: list[RemoteNote] = []
    examples: list[str] = []
    """Questions that the chat page offers as a starting point."""
    query_seconds: float = Field(default=10, gt=0)
    """The time limit of each query, here and on the project's database."""
    query_rows: int = Field(default=1000, ge=1, le=100_000)
