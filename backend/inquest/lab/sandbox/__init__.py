"""Where code under investigation runs: one contract, two backends."""
