"""Data and a peer for the logs suite."""
