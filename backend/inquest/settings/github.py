"""Where pull requests go."""

from inquest.settings.section import Section


class GitHubSettings(Section):
    """The [projects.NAME.github] table."""
