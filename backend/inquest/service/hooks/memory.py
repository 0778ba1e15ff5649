"""Turns each finished investigation into an unconfirmed entry of its project's memory."""

from inquest.domain.investigation import Investigation
from inquest.service.context import Context
from inquest.service.memory import remember


def on_finished(context: Context, investigation: Investigation) -> None:
    if investigation.incident.use_memory:
        remember(context, investigation)
