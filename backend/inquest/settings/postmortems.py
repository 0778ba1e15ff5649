"""How postmortems are written and published."""

from uuid import UUID

from pydantic import Field

from inquest.settings.section import ConfiguredPath, Section


class OutlineSettings(Section):
    url: str
    collection: UUID
    parent: UUID | None = None
    """The document under which postmortems are filed."""
    token_env: str = "OUTLINE_API_TOKEN"


class PostmortemSettings(Section):
    """The [postmortems] table."""

    template: ConfiguredPath | None = None
    folder: ConfiguredPath | None = None
    """By default `postmortems` in INQUEST_HOME."""
    outline: OutlineSettings | None = None
    """Takes the folder's place."""
    prefix: str = Field(default="INC", pattern=r"^[A-Za-z][A-Za-z0-9-]{0,19}$")
    tolerance_minutes: float = Field(default=10, gt=0)
    """How far a remembered time may lie from the measured one."""
    use_lab: bool = True
