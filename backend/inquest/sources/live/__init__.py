"""Adapters for production systems. Each yields the same records as a file does."""
