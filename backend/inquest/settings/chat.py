"""The chat bots."""

from inquest.settings.section import Section


class ChatSettings(Section):
    """The [chat] table."""
