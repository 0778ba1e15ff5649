"""A postmortem: the reporter's story, checked against the data."""

from datetime import datetime
from typing import Literal

from inquest.domain.base import Model
from inquest.domain.evidence import Evidence, Receipt
from inquest.domain.incident import Gap

Level = Literal["High", "Medium", "Low"]
CheckName = Literal["same_cause", "evidence_supports", "fix_worked", "times_match", "no_contradiction"]
PostmortemStatus = Literal["investigating", "cancelled", "pending_review", "signed_off"]

CHECK_TITLES: dict[CheckName, str] = {
    "same_cause": "The same cause was found independently",
    "evidence_supports": "Evidence supports the reported cause",
    "fix_worked": "The fix worked",
    "times_match": "The times match",
    "no_contradiction": "Nothing contradicts the story",
}


class Statement(Model):
    text: str
    evidence: list[str] = []
    reported: bool = False
    """It is the reporter's word, which no evidence backs."""


class CheckResult(Model):
    name: CheckName
    passed: bool
    reason: str
    evidence: list[str] = []
    made: bool = True
    """False when the data could not decide it. Such a check does not pass."""


class Moment(Statement):
    time: datetime


class Answer(Model):
    question: str
    statements: list[Statement]


class Unknown(Model):
    what: str
    needs: str
    """The data that would answer it."""


class Draft(Model):
    """What a template is given."""

    title: str
    account: str
    level: Level
    checks: list[CheckResult]
    service: str | None = None
    started: datetime | None = None
    recovered: datetime | None = None
    duration: str | None = None
    summary: list[Statement] = []
    impact: list[Statement] = []
    timeline: list[Moment] = []
    cause: list[Statement] = []
    resolution: list[Statement] = []
    answers: list[Answer] = []
    unknowns: list[Unknown] = []
    action_items: list[str] = []
    failed_steps: list[Gap] = []
    assumptions: list[str] = []
    evidence: list[Evidence] = []
    receipts: list[Receipt] = []
    """Those of the checks. The blind investigation keeps its own."""


class PostmortemSummary(Model):
    id: str
    """Also that of its blind investigation."""
    project: str
    status: PostmortemStatus
    title: str
    name: str | None
    """Such as INC-007, once it has a number."""
    level: Level | None
    started_by: str
    created_at: datetime
    signed_by: str | None
    signed_at: datetime | None
    location: str | None
    """The published file or page."""
    publish_error: str | None


class Postmortem(PostmortemSummary):
    account: str
    revision: int
    """Rises with each edit, so that no one overwrites or signs a text that they have not seen."""
    checks: list[CheckResult]
    body: str
    """The part that can be edited."""
    markdown: str
    """The whole document: its status, the body and the trace."""


class Block(Model):
    """A node of the document, so that a client can draw it without trusting any HTML."""

    tag: str
    """An HTML element's name; empty for text."""
    text: str = ""
    href: str | None = None
    children: list["Block"] = []


def level_of(checks: list[CheckResult]) -> Level:
    passes = sum(check.passed for check in checks)
    return "High" if passes >= 4 else "Medium" if passes >= 2 else "Low"
