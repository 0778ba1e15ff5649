"""The one typed registry of read-only tools, used by both reasoners and by MCP."""
