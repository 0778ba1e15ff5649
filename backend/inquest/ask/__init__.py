"""Questions about operational data."""
