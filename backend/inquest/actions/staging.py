"""Applies a patch to a commit in an index of its own, so that no working tree or index of the user's is touched."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from inquest.domain.actions import Offer
from inquest.sources.git import GitRepository, run_git

AUTHOR_NAME = "Inquest"
AUTHOR_EMAIL = "inquest@localhost"


@dataclass(frozen=True)
class ChangedFile:
    path: str
    mode: str
    content: bytes | None
    """None when the file is deleted."""


class Stage:
    def __init__(self, repo: GitRepository, offer: Offer, variables: dict[str, str]) -> None:
        assert offer.base, "A patch is always offered with the commit on which it was proven"
        self._repo, self._variables, self.base = repo, variables, offer.base
        self.git("read-tree", self.base)
        self.git("apply", "--cached", "--whitespace=nowarn", stdin=offer.patch)
        self.tree = self.git("write-tree")

    def git(self, *arguments: str, stdin: str = "") -> str:
        return self._run(*arguments, stdin=stdin).decode(errors="replace").strip()

    def changed_files(self) -> Iterator[ChangedFile]:
        fields = self.git("diff-tree", "-r", "-z", "--no-renames", self.base, self.tree).split("\0")
        for change, path in zip(fields[:-1:2], fields[1::2], strict=True):
            old_mode, new_mode, _, blob, status = change.lstrip(":").split()
            if status == "D":
                yield ChangedFile(path, old_mode, None)
            else:
                yield ChangedFile(path, new_mode, self._run("cat-file", "blob", blob))

    def _run(self, *arguments: str, stdin: str = "") -> bytes:
        given = stdin.encode("utf-8", "surrogateescape")
        return run_git(self._repo.path, *arguments, stdin=given, variables=self._variables)


@contextmanager
def staged(repo: GitRepository, offer: Offer, *, keep_objects: bool) -> Iterator[Stage]:
    """Without `keep_objects`, nothing at all is written to the repository."""
    with tempfile.TemporaryDirectory(prefix="inquest-stage-") as folder:
        variables = {"GIT_INDEX_FILE": str(Path(folder) / "index")}
        for role in ("AUTHOR", "COMMITTER"):
            variables |= {f"GIT_{role}_NAME": AUTHOR_NAME, f"GIT_{role}_EMAIL": AUTHOR_EMAIL}
        if not keep_objects:
            objects = repo.path / repo.text("rev-parse", "--git-path", "objects").strip()
            (Path(folder) / "info").mkdir()
            (Path(folder) / "info" / "alternates").write_bytes(bytes(objects) + b"\n")
            variables["GIT_OBJECT_DIRECTORY"] = folder
        yield Stage(repo, offer, variables)


def branch_name(offer: Offer) -> str:
    """The same for the same content, which is how a second attempt finds the work of the first."""
    return f"inquest/{offer.digest[:12]}-{(offer.base or '')[:7]}"
