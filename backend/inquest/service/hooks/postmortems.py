"""Writes a postmortem when its blind investigation ends, and takes up those that were left unfinished."""

import logging
import threading

from inquest.domain.investigation import Investigation
from inquest.service import postmortems
from inquest.service.context import Context

logger = logging.getLogger(__name__)

_INTERVAL_SECONDS = 60


def on_finished(context: Context, investigation: Investigation) -> None:
    if investigation.incident.is_over and postmortems.find(context, investigation.id):
        postmortems.complete(context, investigation.id)


def run_in_background(context: Context, stop: threading.Event) -> None:
    while not stop.is_set():
        for postmortem_id in postmortems.unfinished(context):
            try:
                postmortems.complete(context, postmortem_id)
            except Exception:
                logger.exception("A postmortem could not be completed", extra={"investigation": postmortem_id})
        stop.wait(_INTERVAL_SECONDS)
