"""The doors for alerts and chat."""
