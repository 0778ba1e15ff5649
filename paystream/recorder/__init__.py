"""Runs PayStream's releases through a day of traffic and keeps what they log. Runs in the service's environment."""
