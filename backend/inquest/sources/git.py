"""A git repository, read through its object database alone.

The working tree is never read through git and never written, and no command is used that would run a repository's
hooks, filters, fsmonitor, text conversions or external diff.
"""

import os
import re
import subprocess
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from inquest.domain.changes import Commit
from inquest.domain.errors import BadInputError, SourceError

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")

_TIMEOUT_SECONDS = 120
_OVERRIDES = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "log.showSignature": "false",
    "log.showRoot": "true",
    "blame.ignoreRevsFile": "",
    "color.ui": "false",
    "diff.submodule": "short",
    "protocol.allow": "never",
    "gc.auto": "0",
    "safe.directory": "*",
}


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes | None = None,
    accept: Sequence[int] = (0,),
    variables: dict[str, str] | None = None,
) -> bytes:
    """Run git with the user's and the repository's executable settings switched off."""
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "LC_ALL": "C",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": "none",
        "GIT_NO_LAZY_FETCH": "1",
        **(variables or {}),
    }
    overrides = [part for key, value in _OVERRIDES.items() for part in ("-c", f"{key}={value}")]
    command = ["git", "--no-pager", *overrides, "-C", str(folder), *arguments]
    try:
        done = subprocess.run(
            command, input=stdin or b"", capture_output=True, env=environment, timeout=_TIMEOUT_SECONDS
        )
    except FileNotFoundError as error:
        raise SourceError("git is not installed; install it and try again.") from error
    except subprocess.TimeoutExpired as error:
        raise SourceError(f"git {arguments[0]} took more than {_TIMEOUT_SECONDS} s; narrow the request.") from error
    except ValueError as error:
        raise BadInputError("An argument for git holds a null character; remove it.") from error
    if done.returncode not in accept:
        reason = done.stderr.decode(errors="replace").strip().splitlines() or ["no message"]
        raise SourceError(f"git {arguments[0]} failed: {reason[0]}")
    return done.stdout


class GitRepository:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise BadInputError(f"The repository {path} does not exist; pass --repo the folder of a git checkout.")
        try:
            bare = run_git(path, "rev-parse", "--is-bare-repository").strip() == b"true"
            top = run_git(path, "rev-parse", "--absolute-git-dir" if bare else "--show-toplevel")
        except SourceError as error:
            raise BadInputError(f"{path} is not a git repository; pass --repo the folder of a git checkout.") from error
        self.path = Path(os.fsdecode(top.strip()))
        self.is_bare = bare
        self.files = lru_cache(maxsize=16)(self._list_files)

    def text(self, *arguments: str, accept: Sequence[int] = (0,)) -> str:
        return run_git(self.path, *arguments, accept=accept).decode(errors="replace")

    def resolve(self, name: str) -> str | None:
        """The full SHA of a commit, tag or branch."""
        found = self.text("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}", accept=(0, 1, 128))
        return found.strip() or None

    @property
    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository").strip() == "true"

    def default_branch(self) -> str:
        remote = self.text("symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD", accept=(0, 1, 128)).strip()
        return next((name for name in (remote, "main", "master") if name and self.resolve(name)), "HEAD")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return not self.text("rev-list", "-1", older, f"^{newer}", "--").strip()

    def read(self, revision: str, path: str) -> bytes | None:
        """A file's bytes. A symbolic link yields the name of its target, and is never followed."""
        try:
            return run_git(self.path, "cat-file", "blob", f"{revision}:{path}")
        except SourceError:
            return None

    def commits(self, revisions: str, limit: int = 200, paths: Sequence[str] = (), *options: str) -> list[Commit]:
        """Newest first, each with the files it changed."""
        layout = "--format=%x1e%H%x1f%P%x1f%an%x1f%cI%x1f%s%x1f"
        arguments = [f"-{limit}", layout, "--name-only", "--no-renames", *PLAIN_DIFF, *options]
        listing = self.text("log", *arguments, "--end-of-options", revisions, "--", *paths)
        rows = [entry.split("\x1f") for entry in listing.split("\x1e")]
        return [
            Commit(
                sha=row[0],
                parents=row[1].split(),
                author=row[2],
                time=datetime.fromisoformat(row[3]),
                subject=row[4],
                files=[name for name in row[5].split("\n") if name],
            )
            for row in rows
            if len(row) == 6
        ]

    def commit(self, revision: str) -> Commit:
        return self.commits(revision, 1, (), "--diff-merges=first-parent")[0]

    def diff(self, older: str, newer: str, paths: Sequence[str] = (), context: int = 3) -> str:
        return self.text("diff-tree", "-r", "-p", "-M", f"-U{context}", *PLAIN_DIFF, older, newer, "--", *paths)

    def blame(self, revision: str, path: str, first: int, last: int) -> dict[int, str]:
        """The commit that last changed each line, seeing through white space and moves within the file."""
        listing = self.text(
            "blame", "--porcelain", "--no-textconv", "-w", "-M", f"-L{first},{last}", revision, "--", path
        )
        return {int(line): sha for sha, line in re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+)", listing, re.MULTILINE)}

    def _list_files(self, revision: str) -> tuple[str, ...]:
        return tuple(name for name in self.text("ls-tree", "-r", "-z", "--name-only", revision).split("\0") if name)
