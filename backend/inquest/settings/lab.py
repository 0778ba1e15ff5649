"""How a project is built and tested in the sandbox."""

from inquest.settings.section import Section


class LabSettings(Section):
    """The [projects.NAME.lab] table."""
