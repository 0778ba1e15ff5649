"""What history.toml and each scenario.toml hold."""

import tomllib
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

PAYSTREAM = Path(__file__).resolve().parents[1]
SCENARIOS = PAYSTREAM / "scenarios"


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Edit(Table):
    file: str
    old: str = ""
    new: str = ""


class Commit(Table):
    subject: str
    body: str = ""
    adds: list[str] = []
    edits: list[Edit] = []


class Insertion(Table):
    """A commit of the scenario's own. An edit with no `old` appends to its file, or creates it."""

    subject: str
    body: str = ""
    followed_by: int
    """How many commits of the shared history come after it."""
    culprit: bool = False
    edits: list[Edit]


class Scenario(Table):
    name: str
    title: str
    """The symptom, in words that do not give the cause away."""
    descriptions: dict[str, str]
    """By phrasing."""
    deployed_at: datetime
    released_commits: int
    """How many commits that deploy brought. With none, there is no deploy."""
    since: datetime | None = None
    conditions: Literal["normal", "busy", "password_guessing", "gateway_timeouts", "out_of_memory"] = "normal"
    earlier_payments: int = 5000
    commits: list[Insertion] = []
    files: list[str] = []
    evidence: list[str] = []
    summary: list[str] = []

    @property
    def folder(self) -> Path:
        return SCENARIOS / self.name

    @property
    def descriptions_by_case(self) -> dict[str, str]:
        if len(self.descriptions) == 1:
            return {self.name: next(iter(self.descriptions.values()))}
        return {f"{self.name}-{phrasing}": text for phrasing, text in self.descriptions.items()}

    @property
    def has_bug(self) -> bool:
        return any(commit.culprit for commit in self.commits)

    @property
    def is_healthy(self) -> bool:
        return not self.has_bug and self.conditions in ("normal", "busy")


def load_scenarios() -> list[Scenario]:
    files = sorted(SCENARIOS.glob("*/scenario.toml"))
    return [Scenario(name=file.parent.name, **tomllib.loads(file.read_text("utf-8"))) for file in files]


def load_shared_history() -> list[Commit]:
    return [Commit(**table) for table in tomllib.loads((PAYSTREAM / "history.toml").read_text("utf-8"))["commits"]]
