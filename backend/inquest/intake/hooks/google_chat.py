"""Runs the Google Chat bot."""

import threading

from inquest.service.context import Context


def run_in_background(context: Context, stop: threading.Event) -> None:
    if settings := context.config.chat.google:
        from inquest.intake.chat.bot import Bot
        from inquest.intake.chat.google import GoogleChat

        Bot(context, GoogleChat(settings)).run(stop)
