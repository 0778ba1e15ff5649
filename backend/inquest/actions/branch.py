"""Commits an approved patch to a new local branch, without touching the working tree or its index."""

import tempfile
from pathlib import Path

from inquest.domain.actions import ActionResult, Offer
from inquest.sources.git import GitRepository, run_git

_IDENTITY = {"NAME": "Inquest", "EMAIL": "inquest@localhost"}


def create_branch(repo: GitRepository, offer: Offer) -> ActionResult:
    branch = f"inquest/{offer.digest[:12]}"
    if repo.resolve(f"refs/heads/{branch}") is None:
        with tempfile.TemporaryDirectory() as folder:
            variables = {
                f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _IDENTITY.items()
            }
            variables["GIT_INDEX_FILE"] = str(Path(folder) / "index")

            def git(*arguments: str, stdin: str = "") -> str:
                text = stdin.encode("utf-8", "surrogateescape")
                return run_git(repo.path, *arguments, stdin=text, variables=variables).decode().strip()

            base = offer.base or "HEAD"
            git("read-tree", base)
            git("apply", "--cached", "--whitespace=nowarn", stdin=offer.patch)
            commit = git(
                "commit-tree", "--no-gpg-sign", "-p", base, git("write-tree"), stdin=f"{offer.title}\n\n{offer.body}\n"
            )
            git("update-ref", f"refs/heads/{branch}", commit, "")
    return ActionResult(succeeded=True, summary=f"Created the branch {branch} in {repo.path}.")
