"""Sign-in, limits and retention."""

from inquest.settings.section import Section


class ServerSettings(Section):
    """The [server] table."""
