"""Typed data and pure rules. No I/O."""
