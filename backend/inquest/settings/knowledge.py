"""Search and memory."""

from inquest.settings.section import Section


class KnowledgeSettings(Section):
    """The [knowledge] table."""
