"""How postmortems are written and published."""

from inquest.settings.section import Section


class PostmortemSettings(Section):
    """The [postmortems] table."""
