"""Experiments that a reasoner designs, run on a throwaway tree in the sandbox."""

import posixpath
import shlex

from inquest.domain.errors import BadInputError
from inquest.tools.lab import laboratory
from inquest.tools.repository import deployed_revision, has_repository, repository
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

_SCRIPT = "inquest_experiment.py"
_SECONDS = 60
_MAX_SCRIPT_CHARACTERS = 20_000


@tool("lab", "code", lambda workspace: has_repository(workspace) and workspace.incident.use_lab)
def run_experiment(workspace: Workspace, script: str, revision: str | None = None) -> ToolResult:
    """Run a Python script against the project in an offline sandbox, at the deployed or another revision."""
    if len(script) > _MAX_SCRIPT_CHARACTERS:
        raise BadInputError(f"The script is longer than {_MAX_SCRIPT_CHARACTERS:,} characters; try less at once.")
    commit = repository(workspace).resolve(revision) if revision else deployed_revision(workspace)
    if commit is None:
        raise BadInputError(f"The repository has no commit {revision}; name one from its history.")
    lab = laboratory(workspace)
    result = lab.run(
        ["python", _SCRIPT], commit, {posixpath.normpath(posixpath.join(lab.root, _SCRIPT)): script}, _SECONDS
    )
    ending = f"was stopped ({result.contained})" if result.contained else f"ended with status {result.exit_code}"
    summary = f"At {commit[:12]} the script {ending}"
    how_to_see = f"git checkout {commit[:12]} && cd {shlex.quote(lab.root or '.')} && python -c {shlex.quote(script)}"
    return ToolResult(f"{summary}\n{result.output}".rstrip(), summary, how_to_see)
