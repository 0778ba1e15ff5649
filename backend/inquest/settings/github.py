"""Where pull requests go."""

from typing import Self

from pydantic import Field, model_validator

from inquest.settings.section import ConfiguredPath, Section


class GitHubSettings(Section):
    """The [projects.NAME.github] table."""

    repository: str = Field(pattern=r"^[\w.-]+/[\w.-]+$")
    base: str | None = None
    """The branch that pull requests ask to be merged into; by default, the repository's default branch."""
    url: str = Field(default="https://api.github.com", pattern=r"^https?://[^/]")
    token_env: str = "GITHUB_TOKEN"
    app_id: int | None = None
    private_key_env: str | None = None
    ca_file: ConfiguredPath | None = None
    allow_non_draft: bool = False
    """Open an ordinary pull request where the repository's plan has no drafts. That notifies its reviewers."""
    timeout: int = Field(default=15, gt=0)
    seconds_between_writes: float = Field(default=1, ge=0)

    @model_validator(mode="after")
    def _app_is_whole(self) -> Self:
        if (self.app_id is None) != (self.private_key_env is None):
            raise ValueError("a GitHub App needs both app_id and private_key_env")
        return self
