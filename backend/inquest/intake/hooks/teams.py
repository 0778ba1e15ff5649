"""Sends Microsoft Teams a summary of each investigation and postmortem."""

from inquest.domain.investigation import Investigation
from inquest.service.context import Context


def on_finished(context: Context, investigation: Investigation) -> None:
    if settings := context.config.chat.teams:
        from inquest.intake.chat.teams import tell_teams

        tell_teams(context, settings, investigation)
