"""Reads log files of any common format into records."""
