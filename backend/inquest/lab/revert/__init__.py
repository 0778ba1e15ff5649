"""Finds the smallest part of a culprit whose reversal cures the fault in today's code."""
