"""The project's issue tracker."""

from typing import Annotated
from urllib.parse import quote

from pydantic import Field

from inquest.domain.incident import Gap
from inquest.domain.masking import mask
from inquest.sources import github
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

_BODY_CHARACTERS = 600


@tool("issues", "code", available=lambda workspace: workspace.project.github)
def search_issues(
    workspace: Workspace, text: Annotated[str, Field(pattern=r"\w")], limit: Annotated[int, Field(ge=1, le=30)] = 5
) -> ToolResult:
    """Search the project's GitHub issues, open and closed, for those that hold all of a few words."""
    settings = workspace.project.github
    assert settings is not None
    found = github.search_issues(settings, mask(text), limit)
    summary = f"{len(found.issues)} of {found.total:,} matching issues in {settings.repository}"
    lines = [summary]
    for issue in found.issues:
        lines.append(f"#{issue.number} ({issue.state}, opened {issue.opened}) {issue.title} {issue.url}")
        lines.append(f"  {' '.join(mask(issue.body or '').split())[:_BODY_CHARACTERS]}")
    cut_short = Gap(what="GitHub was searched in part", why="Its issue search timed out; use fewer words.")
    return ToolResult(
        output="\n".join(line for line in lines if line.strip()),
        summary=summary,
        how_to_see=f"gh api 'search/issues?q={quote(found.query)}'",
        status="ok" if found.issues else "empty",
        gaps=[cut_short] if found.is_incomplete else [],
    )
