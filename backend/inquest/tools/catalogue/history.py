"""The history that led to the deployed revision."""

import re
import shlex
from typing import Annotated

from pydantic import Field

from inquest.analysis import suspects
from inquest.analysis.diffs import can_run
from inquest.domain.changes import Change, Commit
from inquest.domain.errors import BadInputError
from inquest.sources.git import EMPTY_TREE
from inquest.tools.catalogue.code import Line, lines_of
from inquest.tools.repository import deployed_revision, has_repository, repository, service_paths
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

_DIFF_LINES_SHOWN = 300
_SUSPECTS_SHOWN = 8


@tool("history", "code", has_repository)
def list_commits(
    workspace: Workspace, path: str = "", changing: str = "", limit: Annotated[int, Field(ge=1, le=100)] = 15
) -> ToolResult:
    """List deployed commits, newest first. `changing` keeps those whose changed lines match a regex."""
    revision = deployed_revision(workspace)
    paths = [path] if path else service_paths(workspace)
    options = ["-i", f"-G{changing}"] if changing else []
    commits = repository(workspace).commits(revision, limit, paths, *options)
    how_to_see = shlex.join(["git", "log", f"-{limit}", "--stat", *options, revision[:12], "--", *paths])
    if not commits:
        return ToolResult("No commit matches.", "No commit matches", how_to_see, "empty")
    lines = [f"{_headline(commit)} [{', '.join(commit.files[:4])}]" for commit in commits]
    extent = (
        f"The newest {limit} commits; there may be more" if len(commits) == limit else f"All {len(commits)} commits"
    )
    return ToolResult("\n".join([extent, *lines]), extent, how_to_see)


@tool("history", "code", has_repository)
def show_diff(workspace: Workspace, commit: str, path: str = "", offset: Annotated[int, Field(ge=0)] = 0) -> ToolResult:
    """Show what a commit changed."""
    repo = repository(workspace)
    sha = repo.resolve(commit)
    if sha is None:
        raise BadInputError(f"There is no commit {commit}; take one from list_commits.")
    shown = repo.commit(sha)
    paths = [path] if path else []
    files = re.split(r"(?m)^(?=diff --git )", repo.diff(shown.parents[0] if shown.parents else EMPTY_TREE, sha, paths))
    # A page is short, so running code comes before changelogs and tests.
    files.sort(key=lambda file: not can_run(file.partition("\n")[0].rpartition(" b/")[2]))
    diff = "".join(files).splitlines()
    lines = [line[:400] for line in diff if not line.startswith(("index ", "diff --git "))]
    page = lines[offset : offset + _DIFF_LINES_SHOWN]
    if len(page) < len(lines):
        page.append(
            f"[Lines {offset + 1} to {offset + len(page)} of {len(lines)}. Files: {', '.join(shown.files[:30])}]"
        )
    how_to_see = shlex.join(["git", "show", sha[:12], *(["--", path] if path else [])])
    return ToolResult("\n".join([_headline(shown), *page]), f"{sha[:8]} {shown.subject}", how_to_see)


@tool("history", "code", has_repository)
def blame(workspace: Workspace, path: str, start: Line, end: Line) -> ToolResult:
    """Name the commit that last changed each line."""
    repo, revision = repository(workspace), deployed_revision(workspace)
    path, lines = lines_of(workspace, path)
    last = min(max(end, start), len(lines), start + 99)
    blamed = repo.blame(revision, path, start, last)
    commits = [_headline(repo.commit(sha)) for sha in dict.fromkeys(blamed.values())]
    rows = [f"{sha[:12]} {number}: {lines[number - 1][:200]}" for number, sha in sorted(blamed.items())]
    how_to_see = shlex.join(["git", "blame", "-w", f"-L{start},{last}", revision[:12], "--", path])
    return ToolResult("\n".join([*rows, *commits]), f"{len(commits)} commits wrote {path}:{start}-{last}", how_to_see)


@tool("history", "code", has_repository, for_model=False)
def rank_commits(workspace: Workspace, clues: suspects.Clues) -> ToolResult:
    """Rank deployed commits by how closely their changed lines bear on a failure."""
    repo, revision = repository(workspace), deployed_revision(workspace)
    if clues.healthy_revision:
        clues.healthy_revision = repo.resolve(clues.healthy_revision)
    ranked = suspects.rank_commits(repo, revision, clues, service_paths(workspace))
    best = ranked[:_SUSPECTS_SHOWN]
    how_to_see = f"git log --stat -{suspects.RECENT_COMMITS} {revision[:12]}"
    if not best:
        return ToolResult("No commit changed running code.", "No commit changed running code", how_to_see, "empty")
    lines = [f"{_headline(commit)}: {'; '.join(suspect.reasons) or 'no direct link'}" for commit, suspect in best]
    data = {
        "suspects": [suspect.model_copy(update={"service": workspace.service}) for _, suspect in best],
        "changes": [Change(kind="commit", time=c.time, summary=c.subject, commit=c.sha) for c, _ in best[:3]],
    }
    output = "\n".join([f"The first {len(best)} of {len(ranked)} commits examined", *lines])
    return ToolResult(
        output, f"First of {len(ranked)}: {best[0][0].sha[:8]} {best[0][0].subject}", how_to_see, data=data
    )


def _headline(commit: Commit) -> str:
    return f"{commit.sha[:12]} {commit.time.isoformat()} {commit.subject}"
