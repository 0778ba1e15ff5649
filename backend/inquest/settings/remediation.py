"""The catalogue of commands that may be proposed."""

from inquest.settings.section import Section


class RemediationSettings(Section):
    """The [projects.NAME.remediation] table."""
