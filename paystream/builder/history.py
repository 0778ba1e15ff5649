"""Works out the tree of every commit in a scenario, and writes them as a git repository."""

import os
import random
import subprocess
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from paystream.builder.scenario import PAYSTREAM, Commit, Edit, Insertion, Scenario, load_shared_history

Tree = dict[str, str]
AUTHORS = ("Payments Team <payments@paystream.example>", "Platform Team <platform@paystream.example>")


@dataclass(frozen=True)
class Revision:
    subject: str
    body: str
    tree: Tree
    culprit: bool = False


def revisions_of(scenario: Scenario) -> list[Revision]:
    """The shared history with the scenario's commits woven in. Each stays applied to all that follows it."""
    shared = _shared_revisions()
    applied: list[Insertion] = []
    revisions = []
    for position, revision in enumerate(shared, 1):
        revisions.append(Revision(revision.subject, revision.body, _with(revision.tree, applied)))
        for commit in scenario.commits:
            if commit.followed_by == len(shared) - position:
                applied.append(commit)
                revisions.append(Revision(commit.subject, commit.body, _with(revision.tree, applied), commit.culprit))
    return revisions


def write_repository(revisions: list[Revision], times: list[datetime], repo: Path) -> list[str]:
    """Returns the commits' SHAs, which are the same on every machine."""
    stream = bytearray()
    for revision, time in zip(revisions, times, strict=True):
        author = f"{random.Random(revision.subject).choice(AUTHORS)} {time.timestamp():.0f} +0100"
        stream += f"commit refs/heads/main\nauthor {author}\ncommitter {author}\n".encode()
        stream += _data(f"{revision.subject}\n\n{revision.body}".strip() + "\n") + b"deleteall\n"
        for name, text in revision.tree.items():
            stream += f"M 100644 inline {name}\n".encode() + _data(text)
    repo.mkdir()
    _git(repo, "init", "--quiet", "--template=", "--initial-branch=main")
    _git(repo, "fast-import", "--quiet", stdin=bytes(stream))
    _git(repo, "reset", "--quiet", "--hard")
    return _git(repo, "rev-list", "--reverse", "main").split()


def export(tree: Tree, folder: Path) -> Path:
    for name, text in tree.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def commit_times(scenario: Scenario, count: int) -> list[datetime]:
    """Minutes apart within the last release, and a day or two apart before it."""
    chance = random.Random(scenario.name)
    time = scenario.deployed_at - timedelta(hours=0 if scenario.released_commits else 48)
    times = []
    for age in range(count):
        minutes = chance.randint(10, 35) if age < scenario.released_commits else 1440 * chance.randint(1, 2)
        time -= timedelta(minutes=minutes, seconds=chance.randint(-400, 400))
        times.append(time)
    return times[::-1]


def _shared_revisions() -> list[Revision]:
    service = PAYSTREAM / "service"
    files = (file for file in sorted(service.rglob("*")) if file.is_file() and not _is_litter(file))
    tree = {file.relative_to(service).as_posix(): file.read_text("utf-8") for file in files}
    revisions = []
    for commit in reversed(load_shared_history()):
        revisions.append(Revision(commit.subject, commit.body, tree))
        tree = _undo(commit, tree)
    return revisions[::-1]


def _is_litter(file: Path) -> bool:
    """What running the service or its tests by hand leaves behind."""
    inside = file.relative_to(PAYSTREAM)
    return not {"__pycache__", ".pytest_cache", ".ruff_cache", ".venv"}.isdisjoint(inside.parts) or file.match("*.db*")


def _undo(commit: Commit, tree: Tree) -> Tree:
    before = {name: text for name, text in tree.items() if not any(map(Path(name).is_relative_to, commit.adds))}
    for edit in commit.edits:
        before[edit.file] = _replace(before, Edit(file=edit.file, old=edit.new, new=edit.old))
    return before


def _with(tree: Tree, commits: list[Insertion]) -> Tree:
    after = dict(tree)
    for commit in commits:
        for edit in commit.edits:
            after[edit.file] = _replace(after, edit) if edit.old else after.get(edit.file, "") + edit.new
    return after


def _replace(tree: Tree, edit: Edit) -> str:
    if (found := tree[edit.file].count(edit.old)) != 1:
        raise ValueError(f"{edit.file} must hold this text once, not {found} times: {edit.old!r}")
    return tree[edit.file].replace(edit.old, edit.new)


def _data(text: str) -> bytes:
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())


def _git(repo: Path, *arguments: str, stdin: bytes = b"") -> str:
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", *arguments], cwd=repo, env=environment, input=stdin).decode()
