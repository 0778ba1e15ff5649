"""Start, watch, hint, approve: what every door calls."""
