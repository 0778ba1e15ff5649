"""Inquest: an incident investigator that proves what it says."""
