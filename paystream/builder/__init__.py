"""Turns a scenario into a repository, logs and cases."""
