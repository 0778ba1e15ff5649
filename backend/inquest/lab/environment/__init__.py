"""What a revision needs installed, and where that comes from."""
