"""Tools that read the logs."""

import shlex
from collections import Counter
from typing import Annotated

from pydantic import Field

from inquest.analysis.logs.summary import render_record, render_survey
from inquest.domain.errors import SourceError
from inquest.domain.logs import Level
from inquest.sources.times import format_time, parse_time
from inquest.tools.live import live_logs
from inquest.tools.logs import has_logs, log_index, log_survey
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace


@tool("logs", available=has_logs)
def summarise_logs(workspace: Workspace) -> ToolResult:
    """Log patterns that are new, surging, chronic or gone since the trouble began, traffic shifts and releases."""
    index = log_index(workspace)
    if not len(index):
        raise SourceError(" ".join(gap.why for gap in index.gaps[:3]) or "The logs hold no records; check the path.")
    survey = log_survey(workspace)
    novelties = Counter(pattern.novelty for pattern in survey.patterns)
    found = ", ".join(f"{count} {novelty}" for novelty, count in novelties.items()) or "none notable"
    return ToolResult(
        output=render_survey(survey),
        summary=f"{len(index):,} log records; patterns: {found}",
        how_to_see=_how_to_see(workspace, _survey_command(workspace)),
        data=survey,
        gaps=index.gaps,
    )


@tool("logs", available=has_logs)
def search_logs(
    workspace: Workspace,
    pattern: str = "",
    level: Level | None = None,
    service: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: Annotated[int, Field(ge=1, le=200)] = 20,
    offset: Annotated[int, Field(ge=0)] = 0,
) -> ToolResult:
    """Log records that match a regular expression, oldest first. `level` is the lowest wanted; times are ISO."""
    index = log_index(workspace)
    start, end = (parse_time(text, None, workspace.window.since) if text else None for text in (since, until))
    total, records = index.search(pattern, level, service, start, end, limit, offset)
    live = {reading.source for reading in live_logs(workspace).readings}
    sources = [record.source for record in records] or [source.name for source in index.sources[:5]]
    files = [source for source in dict.fromkeys(sources) if source not in live]
    how_to_see = _how_to_see(workspace, ["zgrep", "-inP", "-e", pattern, "--", *files] if files else [])
    if not records:
        times = [time for source in index.coverage() for time in (source.start, source.end) if time]
        covered = f" from {format_time(min(times))} to {format_time(max(times))}" if times else ""
        summary = f"{total:,} of {len(index):,} records{covered} match" + (", none past that offset" if total else "")
        return ToolResult(summary, summary, how_to_see, status="empty")
    summary = f"Records {offset + 1:,} to {offset + len(records):,} of {total:,} that match"
    return ToolResult("\n".join([summary, *map(render_record, records)]), summary, how_to_see, data=records)


def _survey_command(workspace: Workspace) -> list[str]:
    project, window = workspace.project, workspace.window
    command = ["inquest", "logs", *map(str, project.logs), "--changes"]
    for flag, moment in (("--since", window.since), ("--until", window.until)):
        command += [flag, format_time(moment)] if moment else []
    command += ["--timezone", project.timezone] if project.timezone else []
    return command if project.logs else []


def _how_to_see(workspace: Workspace, command: list[str]) -> str:
    queries = [reading.how_to_see for reading in live_logs(workspace).readings]
    return "\n".join(filter(None, [shlex.join(command), *queries]))
