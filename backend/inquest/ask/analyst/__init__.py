"""Answers a question without a model."""
