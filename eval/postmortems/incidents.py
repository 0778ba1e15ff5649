"""Writes the logs, and where there is one the repository, that a case describes. The data are synthetic."""

import os
import random
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Template
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

from inquest.settings.project import Project

CASES = Path(__file__).parent / "cases"

_MIDNIGHT = datetime(2026, 3, 3, tzinfo=UTC)

Period = tuple[str, str]
Kind = Literal["true-account", "wrong-start", "wrong-cause", "late-fix", "relapse", "all-day-error"]


def at(clock: str) -> datetime:
    """Hours past 23 are on the next day."""
    return _MIDNIGHT + timedelta(**dict(zip(("hours", "minutes", "seconds"), map(int, clock.split(":")), strict=False)))


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Stream(_Part):
    """Records at random times. In a text, $time is its time, $n a small number and $id a random name."""

    every: float
    """Seconds, on average."""
    usual: str = ""
    failing: str = ""
    share: float = 1
    """Of the records during a failure, those that fail."""


class LogFile(_Part):
    stamp: str = "%Y-%m-%dT%H:%M:%S.%fZ"
    hours_ahead: float = 0
    streams: list[Stream] = []
    events: dict[str, str] = {}
    """By their time."""


class Commit(_Part):
    time: str
    subject: str
    files: dict[str, str]
    tag: str | None = None


class Incident(_Part):
    logs: Period
    failing: Period
    relapse: Period
    timezone: str | None = None
    files: dict[str, LogFile]
    commits: list[Commit] = []
    accounts: dict[Kind, list[str]]

    def build(self, folder: Path, *, relapses: bool = False) -> Project:
        folder.mkdir(parents=True, exist_ok=True)
        repo, names = self._repository(folder / "repo")
        spells = [(at(start), at(end)) for start, end in (self.failing, *[self.relapse] * relapses)]
        for name, file in self.files.items():
            chance = random.Random(name)
            with (folder / name).open("w") as log:
                for time, text in sorted(self._records(file, spells, chance), key=lambda record: record[0]):
                    stamp = (time + timedelta(hours=file.hours_ahead)).strftime(file.stamp)
                    values = {"time": stamp, "n": chance.randint(20, 90), "id": f"{chance.getrandbits(32):08x}"}
                    print(Template(text.strip()).safe_substitute(values | names), file=log)
        return Project(logs=[folder / name for name in self.files], repo=repo, timezone=self.timezone)

    def _records(
        self, file: LogFile, spells: list[tuple[datetime, datetime]], chance: random.Random
    ) -> Iterator[tuple[datetime, str]]:
        yield from ((at(clock), text) for clock, text in file.events.items())
        for stream in file.streams:
            time = at(self.logs[0])
            while (time := time + timedelta(seconds=stream.every * chance.uniform(0.1, 1.9))) < at(self.logs[1]):
                fails = any(start <= time < end for start, end in spells) and chance.random() < stream.share
                if text := (fails and stream.failing) or stream.usual:
                    yield time, text

    def _repository(self, repo: Path) -> tuple[Path | None, dict[str, str]]:
        """Also gives the commits' names, for a log to use as $commit1 and so on."""
        names = {}
        for number, commit in enumerate(self.commits, 1):
            for name, text in commit.files.items():
                (repo / name).parent.mkdir(parents=True, exist_ok=True)
                (repo / name).write_text(text)
            commands = [
                ["-c", "init.defaultBranch=main", "init", "-q"],
                ["add", "."],
                ["commit", "-qm", commit.subject],
            ]
            for command in commands + [["tag", commit.tag or ""]] * bool(commit.tag):
                _git(repo, commit, *command)
            names[f"commit{number}"] = _git(repo, commit, "rev-parse", "--short=7", "HEAD")
        return repo if self.commits else None, names


def load_incidents(folder: Path = CASES) -> dict[str, Incident]:
    return {path.stem: Incident(**yaml.safe_load(path.read_text())) for path in sorted(folder.glob("*.yaml"))}


def _git(repo: Path, commit: Commit, *arguments: str) -> str:
    identity = {"NAME": "Developer", "EMAIL": "developer@example.com", "DATE": at(commit.time).isoformat()}
    variables = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
    environment = os.environ | variables | {"GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(["git", *arguments], cwd=repo, env=environment, text=True).strip()
