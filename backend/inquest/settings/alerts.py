"""Which alerts start investigations."""

from inquest.settings.section import Section


class AlertSettings(Section):
    """The [alerts] table."""


class AlertRouting(Section):
    """The [projects.NAME.alerts] table."""
