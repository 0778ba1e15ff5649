"""The chat bots."""

from pydantic import Field

from inquest.settings.section import ConfiguredPath, Section


class SlackSettings(Section):
    channels: dict[str, str]
    """Each channel's id, with its project. The bot is deaf everywhere else."""
    approvers: list[str] = []
    """The ids of the users who may approve."""
    app_token_env: str = "SLACK_APP_TOKEN"
    bot_token_env: str = "SLACK_BOT_TOKEN"
    url: str = "https://slack.com/api"


class GoogleChatSettings(Section):
    spaces: dict[str, str]
    """Each space's name, such as spaces/AAAA, with its project."""
    bot: str = Field(pattern=r"^users/\S+$")
    """The app as mentions name it."""
    credentials: ConfiguredPath
    """The key file of the app's service account."""
    poll_seconds: float = Field(default=5, gt=0)
    url: str = "https://chat.googleapis.com/v1"


class TeamsSettings(Section):
    webhook_env: str = "TEAMS_WEBHOOK_URL"
    projects: list[str] | None = None
    """All if omitted."""


class ChatSettings(Section):
    """The [chat] table."""

    slack: SlackSettings | None = None
    google: GoogleChatSettings | None = None
    teams: TeamsSettings | None = None
