"""The environment and inquest.toml."""
