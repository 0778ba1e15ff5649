"""What a person can approve, and what came of it."""

from datetime import datetime
from typing import Literal

from inquest.domain.base import Model


class Offer(Model):
    """The exact content that an approval is bound to."""

    kind: Literal["pull_request", "branch", "command"]
    digest: str
    title: str
    body: str = ""
    base: str | None = None
    """The commit on which the patch was proven."""
    patch: str = ""
    command: list[str] = []
    executable: bool = True
    """False for a command that is only shown, because execution is off."""


class Decision(Model):
    approved: bool
    digest: str
    by: str
    at: datetime


class ActionResult(Model):
    succeeded: bool
    summary: str
    url: str | None = None
    output: str = ""
