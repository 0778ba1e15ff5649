"""The two tools that are not in the registry. There is none to approve with."""

from inquest.domain.access import User
from inquest.domain.investigation import ACTIVE
from inquest.reports.markdown import render_markdown
from inquest.service import investigations
from inquest.service.context import Context
from inquest.service.inputs import describe_incident
from inquest.tools.tool import Tool, ToolResult, tool
from inquest.tools.workspace import Workspace


def investigation_tools(context: Context, user: User) -> list[Tool]:
    @tool("investigations")
    def start_investigation(
        workspace: Workspace, description: str, since: str | None = None, until: str | None = None
    ) -> ToolResult:
        """Start investigating a symptom, and get the id for read_investigation. `since` is when the trouble began."""
        times = since or context.default_since, until or context.default_until
        incident = describe_incident(description, workspace.project, *times)
        investigation_id = investigations.start(context, user, incident, workspace.project)
        return ToolResult(f"Started investigation {investigation_id}.", "Started")

    @tool("investigations")
    def read_investigation(workspace: Workspace, investigation_id: str) -> ToolResult:
        """Read an investigation's status and, once it has one, its report: the cause, the evidence and the fix."""
        user.require("viewer", investigations.project_name(context, investigation_id))
        found = investigations.get(context, investigation_id)
        lines = [f"Status: {found.status}"]
        if found.status in ACTIVE:
            lines.append("Ask again in a few seconds.")
        elif found.status == "awaiting_approval":
            lines.append(f"Only a person can approve it, in the web app or with `inquest approve {found.id}`.")
        return ToolResult("\n\n".join([*lines, render_markdown(found.report) if found.report else ""]), found.status)

    return [start_investigation, read_investigation]
