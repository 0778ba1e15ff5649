"""Templates, onset and what changed, from log records."""
