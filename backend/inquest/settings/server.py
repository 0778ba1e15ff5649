"""Sign-in, limits and retention."""

from pydantic import Field

from inquest.domain.access import Role
from inquest.settings.section import Section, WebAddress


class OidcSettings(Section):
    issuer: WebAddress
    client_id: str
    client_secret_env: str = "INQUEST_OIDC_SECRET"
    scopes: list[str] = ["openid", "email", "profile"]
    groups_claim: str = "groups"
    users: dict[str, dict[str, Role]] = {}
    """Roles by project, for a verified email address or a subject."""
    groups: dict[str, dict[str, Role]] = {}
    session_hours: float = Field(default=12, gt=0)


class UserLimits(Section):
    requests_per_minute: int = Field(default=600, ge=1)
    """Counted by each server for itself."""
    concurrent_runs: int = Field(default=5, ge=1)
    daily_cost: float = Field(default=20, gt=0)
    """US dollars in a UTC day."""
    daily_tokens: int = Field(default=5_000_000, gt=0)
    """Stands in for the cost of a model whose price is unknown."""


class Retention(Section):
    receipt_days: float = Field(default=90, gt=0)
    upload_days: float = Field(default=14, gt=0)
    cache_days: float = Field(default=30, gt=0)


class ServerSettings(Section):
    """The [server] table."""

    public_url: WebAddress | None = None
    """Where people reach the server. Setting it makes them sign in, even when a proxy forwards to loopback."""
    oidc: OidcSettings | None = None
    concurrency: int = Field(default=4, ge=1)
    """How many investigations one process runs at a time."""
    lease_seconds: float = Field(default=30, ge=1)
    """How long a run's process may be silent before another takes the run over."""
    shutdown_seconds: float = Field(default=20, ge=0)
    upload_megabytes: int = Field(default=200, ge=1)
    limits: UserLimits = UserLimits()
    retention: Retention = Retention()
