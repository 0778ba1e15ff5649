"""Plays a history written in YAML into a real git repository."""

import os
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter

from inquest.domain.errors import InquestError

BETWEEN_COMMITS = timedelta(hours=7, minutes=13)
Replacement = tuple[str, str, str]
"""A path, a text that it holds exactly once, and what that text becomes."""


class Step(BaseModel):
    """One commit. Its parts are carried out in the order in which they stand here."""

    model_config = ConfigDict(extra="forbid")

    subject: str
    git: list[list[str]] = []
    write: dict[str, str] = {}
    append: dict[str, str] = {}
    replace: list[Replacement] = []
    faults: dict[str, list[Replacement]] = {}
    """By fault, the slip that this commit makes when the history is played for that fault."""
    reformat: bool = False
    tag: str | None = None


def play_history(history: Path, repo: Path, end: datetime, fault: str) -> str:
    """Create the repository, with its last commit made by `end`, and return the commit that brought the fault."""
    steps = TypeAdapter(list[Step]).validate_python(yaml.safe_load(history.read_text("utf-8")))
    repo.mkdir(parents=True)
    git(repo, "init", "-q", "-b", "main")
    culprit = ""
    for remaining, step in zip(range(len(steps), 0, -1), steps, strict=True):
        at = end - remaining * BETWEEN_COMMITS
        for arguments in step.git:
            git(repo, *arguments, at=at)
        _edit(repo, step, fault)
        git(repo, "add", "-A")
        git(repo, "commit", "-q", "-m", step.subject, at=at)
        if step.tag:
            git(repo, "tag", step.tag)
        if fault in step.faults:
            culprit = git(repo, "rev-parse", "HEAD")
    return culprit


def export(repo: Path, revision: str, target: Path) -> Path:
    git(repo, "clone", "-q", "--shared", "--no-checkout", ".", str(target))
    git(target, "checkout", "-q", "--detach", git(repo, "rev-parse", revision))
    return target


def git(repo: Path, *arguments: str, at: datetime | None = None) -> str:
    identity = {"NAME": "Developer", "EMAIL": "developer@example.com", **({"DATE": at.isoformat()} if at else {})}
    variables = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
    environment = {**os.environ, **variables, "GIT_CONFIG_GLOBAL": os.devnull}
    done = subprocess.run(["git", *arguments], cwd=repo, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise InquestError(f"git {' '.join(arguments)} failed in {repo}: {done.stderr or done.stdout}")
    return done.stdout.strip()


def _edit(repo: Path, step: Step, fault: str) -> None:
    for mode, files in (("w", step.write), ("a", step.append)):
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            with (repo / name).open(mode, encoding="utf-8") as file:
                file.write(text)
    for name, old, new in (*step.replace, *step.faults.get(fault, [])):
        text = (repo / name).read_text("utf-8")
        if text.count(old) != 1:
            raise InquestError(f"“{step.subject}” expects {old!r} exactly once in {name}.")
        (repo / name).write_text(text.replace(old, new), "utf-8")
    if step.reformat:
        subprocess.run(
            [sys.executable, "-m", "ruff", "format", "--quiet", "--isolated", "--no-cache", repo], check=True
        )
