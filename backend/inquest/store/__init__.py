"""The database: investigations, their event log and their journal."""
