"""What search finds, and what is remembered of past incidents."""

from datetime import datetime
from typing import Literal

from inquest.domain.base import Model
from inquest.domain.evidence import CauseKind
from inquest.domain.incident import Gap
from inquest.domain.report import RelatedIncident

Kind = Literal["doc", "code", "issue", "incident", "note"]
Review = Literal["unconfirmed", "confirmed", "rejected"]


class Passage(Model):
    kind: Kind
    path: str
    """A file, an issue's address, or the id of an incident or a note."""
    title: str
    first_line: int
    last_line: int
    commit: str | None = None
    text: str

    @property
    def citation(self) -> str:
        return f"{self.path}:{self.first_line}-{self.last_line}" + (f" at {self.commit[:12]}" if self.commit else "")


class SearchResult(Model):
    passages: list[Passage]
    """Best first."""
    method: Literal["hybrid", "full-text"]
    is_reranked: bool = False
    gaps: list[Gap] = []


class Sign(Model):
    """A failure, less what differs from one record to the next."""

    source: Literal["logs", "traffic", "telemetry"] = "logs"
    text: str
    error_type: str = ""
    place: str = ""
    """The function that raised it, or the service that was measured."""


class Signature(Model):
    symptoms: list[Sign] = []
    signs: list[Sign] = []
    """The symptoms that the cause rested on."""
    kind: CauseKind = "other"
    names: list[str] = []
    """The hosts, paths and the like that the cause was about, as the signs named them."""
    commit: str | None = None
    tied_commits: list[str] = []
    """Commits that the history tied to the failure, whether or not they were its cause."""


class MemoryEntry(Model):
    id: str
    """The investigation's, if it came from one."""
    project: str
    origin: Literal["investigation", "postmortem"] = "investigation"
    version: int = 0
    """Of the report that it was taken from."""
    title: str
    symptom: str = ""
    service: str | None = None
    alert: str | None = None
    signature: Signature = Signature()
    path: list[str] = []
    """The calls whose output showed the cause."""
    cause: str = ""
    fix: str = ""
    review: Review = "unconfirmed"
    is_corrected: bool = False
    """The cause is in a person's words."""
    reviewed_by: str | None = None
    related: list[str] = []
    occurred_at: datetime


class PastPostmortem(Model):
    project: str | None = None
    title: str
    symptom: str
    cause: str
    fix: str = ""
    service: str | None = None


class Note(Model):
    id: str
    project: str
    text: str
    service: str | None = None
    author: str
    updated_at: datetime


class Recalled(Model):
    entry: MemoryEntry
    quote: str


class RecalledNote(Model):
    note: Note
    quote: str


class MemorySurvey(Model):
    related: list[RelatedIncident] = []
    confirmed: list[Recalled] = []
    notes: list[RecalledNote] = []


class DocumentMatch(Model):
    pattern: str | None
    """The log pattern that the passage speaks of; None when it speaks of the engineer's description."""
    citation: str
    title: str
    quote: str


class DocumentSurvey(Model):
    matches: list[DocumentMatch] = []
    related: list[RelatedIncident] = []
