"""Live sources."""

from inquest.settings.section import Section


class LiveSources(Section):
    """The [projects.NAME.sources] table."""
