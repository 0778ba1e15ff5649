"""What a person can approve, and what came of it."""

from datetime import datetime
from typing import Literal

from inquest.domain.base import Model

SymptomState = Literal["gone", "persists", "unknown"]


class Offer(Model):
    """The exact content that an approval is bound to."""

    kind: Literal["pull_request", "branch", "command"]
    digest: str
    title: str
    body: str = ""
    base: str | None = None
    """The commit on which the patch was proven."""
    repository: str | None = None
    """For a pull request: OWNER/NAME."""
    base_branch: str | None = None
    """For a pull request: the branch that it asks to be merged into."""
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
    is_final: bool = False
    """It failed and is not offered again, because a command that was started may have done part of its work."""
    symptom: SymptomState | None = None
    """What a second look found, after a command."""
