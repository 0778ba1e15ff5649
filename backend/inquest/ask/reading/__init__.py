"""Reads a question without a model."""
