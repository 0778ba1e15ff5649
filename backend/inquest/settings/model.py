"""Which models are used, and within what caps."""

from inquest.settings.section import Section


class ModelSettings(Section):
    """The [model] table."""
