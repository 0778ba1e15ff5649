"""Turns the evidence of an incident into a failing test, with no model."""
