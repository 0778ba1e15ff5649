"""MCP servers whose tools join the registry."""

from inquest.settings.section import Section


class McpServer(Section):
    """One [projects.NAME.mcp.SERVER] table."""
