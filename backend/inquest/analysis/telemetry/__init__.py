"""Finds the onset, judges the reported symptom, and ranks services from metrics, traces and logs."""
