"""The code at the deployed revision. It is read from git's objects, so nothing outside the repository is in reach."""

import posixpath
import shlex
from typing import Annotated

from pydantic import Field

from inquest.analysis.paths import PathMap
from inquest.domain.errors import BadInputError, SourceError
from inquest.domain.masking import mask
from inquest.tools.repository import deployed_revision, has_repository, repository
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

_MATCHES_SHOWN = 30
_LINES_SHOWN = 150

Line = Annotated[int, Field(ge=1)]


@tool("code", "code", has_repository)
def search_code(
    workspace: Workspace, pattern: str, path: str = "", offset: Annotated[int, Field(ge=0)] = 0
) -> ToolResult:
    """Search the deployed code by regular expression."""
    revision = deployed_revision(workspace)
    where = ["--", path] if path else []
    for syntax in ("-P", "-F"):
        command = ["grep", "-nIi", "--no-textconv", "--no-color", syntax, "-e", pattern, revision, *where]
        try:
            found = repository(workspace).text(*command, accept=(0, 1))
            break
        except SourceError:
            if syntax == "-F":
                raise
    matches = found.splitlines()
    # Masking comes first, as a cut could leave half a secret that is no longer recognised.
    shown = [mask(line.removeprefix(f"{revision}:")[:4000])[:240] for line in matches[offset : offset + _MATCHES_SHOWN]]
    how_to_see = shlex.join(["git", "grep", "-ni", syntax, "-e", pattern, revision[:12], *where])
    if not shown:
        return ToolResult("No line matches.", "No line matches", how_to_see, "empty")
    extent = f"Matches {offset + 1} to {offset + len(shown)} of {len(matches)}"
    return ToolResult("\n".join([extent, *shown]), f"{len(matches)} matching lines", how_to_see)


@tool("code", "code", has_repository)
def read_file(workspace: Workspace, path: str, start: Line = 1, end: Line | None = None) -> ToolResult:
    """Read lines of a deployed file."""
    revision = deployed_revision(workspace)
    path, lines = lines_of(workspace, path)
    if start > len(lines):
        raise BadInputError(f"{path} has {len(lines)} lines; ask for an earlier start.")
    last = min(max(end or len(lines), start), len(lines), start + _LINES_SHOWN - 1)
    extent = f"{path}, lines {start} to {last} of {len(lines)}"
    body = [f"{number}: {mask(lines[number - 1][:4000])[:400]}" for number in range(start, last + 1)]
    how_to_see = f"git show {shlex.quote(f'{revision[:12]}:{path}')} | sed -n {start},{last}p"
    return ToolResult("\n".join([extent, *body]), extent, how_to_see)


def lines_of(workspace: Workspace, path: str) -> tuple[str, list[str]]:
    """A file's path in the repository and its lines. The path may be given as a traceback has it."""
    repo, revision = repository(workspace), deployed_revision(workspace)
    files = repo.files(revision)
    found = posixpath.normpath(path) if posixpath.normpath(path) in files else PathMap(files).find(path)
    content = repo.read(revision, found) if found and ".." not in path.split("/") else None
    if found is None or content is None:
        raise BadInputError(f"The repository has no file {path}; find its path with search_code.")
    if b"\0" in content[:8000]:
        raise BadInputError(f"{found} is binary; read a text file.")
    return found, content.decode(errors="replace").removesuffix("\n").split("\n")
