"""The project's further repositories, such as a GitOps one, whose commits change production too."""

import shlex
from datetime import timedelta

from inquest.analysis.diffs import changed_lines
from inquest.domain.changes import Change
from inquest.domain.errors import InquestError
from inquest.domain.incident import Gap
from inquest.sources.git import GitRepository
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

_COMMITS_EACH = 8
_LINES_EACH = 8
_LOOK_BACK = timedelta(days=7)
_LOOK_AHEAD = timedelta(hours=12)


@tool("history", "code", lambda workspace: workspace.project.further_repos, for_model=False)
def survey_other_repositories(workspace: Workspace) -> ToolResult:
    """List what changed in the project's other repositories."""
    since = workspace.window.since
    span = (
        [f"--since={(since - _LOOK_BACK).isoformat()}", f"--until={(since + _LOOK_AHEAD).isoformat()}"] if since else []
    )
    lines, changes, gaps = [], [], []
    for path in workspace.project.further_repos:
        try:
            repo = GitRepository(path)
            commits = repo.commits("HEAD", _COMMITS_EACH, (), "--first-parent", *span)
            diffs = changed_lines(repo, [commit.sha for commit in commits])
        except InquestError as error:
            gaps.append(Gap(what=f"Could not read {path.name}", why=str(error)))
            continue
        for commit in commits:
            name = f"{path.name}@{commit.sha[:8]}"
            lines.append(f"{name} {commit.time.isoformat()} {commit.subject}")
            lines += [f"{name} {line.path}: {line.text}" for line in diffs.get(commit.sha, [])[:_LINES_EACH]]
            changes.append(Change(kind="config", time=commit.time, summary=f"{name}: {commit.subject}"))
    commands = [shlex.join(["git", "-C", str(path), "log", "-p", *span]) for path in workspace.project.further_repos]
    summary = f"{len(changes)} commits around the trouble"
    return ToolResult(
        "\n".join([summary, *lines]),
        summary,
        "; ".join(commands),
        "ok" if changes else "empty",
        {"changes": changes},
        gaps,
    )
