"""Runs the Slack bot."""

import threading

from inquest.service.context import Context


def run_in_background(context: Context, stop: threading.Event) -> None:
    if settings := context.config.chat.slack:
        from inquest.intake.chat.bot import Bot
        from inquest.intake.chat.slack import Slack

        Bot(context, Slack(settings)).run(stop)
