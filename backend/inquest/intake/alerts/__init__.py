"""Alerts that start investigations: authenticated, read, routed to a project, and folded into incidents."""
