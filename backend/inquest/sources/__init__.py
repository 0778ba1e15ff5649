"""Read-only adapters to repositories, files and servers."""
