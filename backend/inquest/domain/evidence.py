"""Receipts of tool calls, the quotes taken from them, and the hypotheses they bear on."""

from typing import Any, Literal

from inquest.domain.base import Model
from inquest.domain.incident import Severity

ToolStatus = Literal["ok", "empty", "error"]
Verdict = Literal["open", "supported", "refuted", "unknown"]
CauseKind = Literal["change", "dependency", "resource", "traffic", "service", "other"]

BACKGROUND_SOURCES = frozenset({"code", "history", "docs", "memory", "issues"})
"""Sources that say what could happen. All others observe what did."""


class ToolCall(Model):
    tool: str
    arguments: dict[str, Any] = {}
    reason: str = ""


class Receipt(Model):
    """One tool call's masked output."""

    id: str
    tool: str
    arguments: dict[str, Any]
    output: str
    status: ToolStatus = "ok"
    summary: str = ""
    how_to_see: str = ""
    source: str = ""
    """The kind of source that answered: logs, metrics, traces, code, history, docs, lab and so on."""


class Quote(Model):
    """A reasoner's claim that a receipt says something. It becomes evidence once code has found it there."""

    receipt: str
    text: str
    claim: str
    contradicts: bool = False


class Evidence(Model):
    id: str
    claim: str
    quote: str
    receipt: str
    how_to_see: str
    contradicts: bool = False


class Dropped(Model):
    text: str
    why: str


class Check(Model):
    """A prediction: the call's output holds a line that matches `pattern`, or holds none."""

    call: ToolCall
    pattern: str = r"\S"
    expect: Literal["present", "absent"] = "present"
    claim: str = ""
    """What a matching line shows."""
    decisive: bool = True
    """A failed decisive check refutes the hypothesis; any other only adds evidence when it holds."""


class Lead(Model):
    """A possible cause, as a reasoner proposes it."""

    claim: str
    kind: CauseKind = "other"
    prediction: str = ""
    parent: str | None = None
    """The supported hypothesis whose "why?" this answers."""
    origin: Literal["analyst", "model", "hint", "memory", "lab", "health"] = "analyst"
    pattern: str | None = None
    """The log pattern that it rests on."""
    service: str | None = None
    commit: str | None = None
    files: list[str] = []
    subjects: dict[str, str] = {}
    """What the cause is about, by role: address, host, deployment, namespace, pod, process, path, setting, package."""
    severity: Severity | None = None
    strength: float = 0.5
    """How well it would explain the symptom if it holds, from 0 to 1. Ranks rivals."""
    mitigation: str = ""
    quotes: list[Quote] = []
    checks: list[Check] = []


class Hypothesis(Lead):
    id: str
    verdict: Verdict = "open"
    reason: str = ""
    evidence: list[str] = []
