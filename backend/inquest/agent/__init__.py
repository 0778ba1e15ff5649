"""The investigation graph and its reasoners."""
