"""Plain code that finds what changed in logs, telemetry and history."""
