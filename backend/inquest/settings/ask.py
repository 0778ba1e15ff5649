"""The data that questions are answered from."""

from inquest.settings.section import Section


class AskSettings(Section):
    """The [projects.NAME.ask] table."""
