"""Changes to code and to the platform, on one timeline."""

from datetime import datetime
from typing import Literal

from inquest.domain.base import Model


class Commit(Model):
    sha: str
    parents: list[str] = []
    author: str
    time: datetime
    subject: str
    files: list[str] = []


class Change(Model):
    kind: Literal["commit", "deploy", "image", "config", "scaling"]
    time: datetime
    summary: str
    service: str | None = None
    commit: str | None = None
    receipt: str | None = None


class Suspect(Model):
    service: str | None = None
    commit: str | None = None
    score: float
    subject: str = ""
    files: list[str] = []
    reasons: list[str] = []
    tied: bool = False
    """Its changed lines are tied to the failure, by more than timing or shared words."""
    quotes: list[str] = []
