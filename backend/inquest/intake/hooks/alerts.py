"""Finishes what a crash left of a delivery, and links incidents as their causes become known."""

import threading

from inquest.domain.investigation import Investigation
from inquest.intake.alerts.linking import link_by_cause
from inquest.intake.alerts.receiving import start_pending
from inquest.service.context import Context


def run_in_background(context: Context, stop: threading.Event) -> None:
    start_pending(context)


def on_finished(context: Context, investigation: Investigation) -> None:
    if investigation.incident.alert:
        # A quick investigation can end before its incident has learnt its id.
        start_pending(context)
        link_by_cause(context, investigation)
