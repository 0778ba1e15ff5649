"""Which alerts start investigations."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from inquest.domain.alerts import AlertSource
from inquest.settings.section import Section

LabelPatterns = dict[str, Annotated[list[str], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]]
"""For each label, the values that match. `*` stands for any text."""


class AlertSender(Section):
    """An [alerts.senders.NAME] table."""

    secret_env: str
    """This sender's own secret, in place of INQUEST_ALERT_SECRET. A sender that can sign must then sign."""
    timestamp_header: str | None = None
    """Grafana only: the header in which it sends the signed time."""


class AlertSettings(Section):
    """The [alerts] table."""

    senders: dict[AlertSource, AlertSender] = {}
    ignore: LabelPatterns = {"alertname": ["Watchdog", "InfoInhibitor", "TestAlert"]}
    """An alert with any of these labels starts nothing."""
    lead_minutes: float = Field(default=15, ge=0, le=1440)
    """In a project with metrics or traces, how long before an alert's start its trouble is looked for."""
    fold_minutes: float = Field(default=30, ge=0)
    """Alerts about one service that start this close together are one incident."""
    storm_minutes: float = Field(default=5, ge=0)
    """The same, for alerts that share only their rule, host or group."""
    storm_limit: int = Field(default=5, ge=1)
    """The most investigations of one project whose alerts start within `storm_minutes`."""


class AlertRouting(Section):
    """The [projects.NAME.alerts] table."""

    match: LabelPatterns = {}
    """The project takes only alerts that have all of these labels."""
