"""The built-in tools, one module per kind of source."""
