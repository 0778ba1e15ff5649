"""`inquest mcp`."""

from contextlib import closing
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, cast
from urllib.parse import urlencode

import typer

from inquest.cli.flags import SourceFlags, with_source_flags
from inquest.domain.errors import BadInputError

if TYPE_CHECKING:
    from inquest.service.context import Context
    from inquest.settings.project import Project
    from inquest.tools.tool import Group


class _Group(StrEnum):
    code = "code"
    docs = "docs"
    incidents = "incidents"


def register(app: typer.Typer) -> None:
    app.command()(mcp)


@with_source_flags
def mcp(
    sources: SourceFlags,
    group: Annotated[list[_Group] | None, typer.Option(help="Serve only this group of tools. Repeatable.")] = None,
    http: Annotated[bool, typer.Option("--http", help="Serve over HTTP, in place of stdio.")] = False,
    host: Annotated[str, typer.Option(metavar="H", help="Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535)] = 8001,
) -> None:
    """Serve the tools to other agents over MCP. They can investigate, but not approve."""
    from inquest.cli.process import log_as_json
    from inquest.service.context import open_context
    from inquest.service.inputs import check_project, parse_window

    config, project = sources.load()
    check_project(project)
    parse_window(project, sources.since, sources.until)
    if http and group:
        example = urlencode({"group": [name.value for name in group]}, doseq=True)
        raise BadInputError(
            f"Over HTTP each client chooses its groups; drop --group, and connect to /api/mcp?{example}"
        )
    with open_context(config) as context:
        context.default_since, context.default_until = sources.since, sources.until
        log_as_json()
        if http:
            _serve_http(context, host, port)
        else:
            _serve_stdio(context, project, [name.value for name in group or []])


def _serve_http(context: "Context", host: str, port: int) -> None:
    from inquest.api.server import serve
    from inquest.cli.process import stop_request

    def announce(url: str) -> None:
        typer.echo(f"Inquest serves MCP at {url}/api/mcp")

    stop_request()
    serve(context, host, port, take_work=True, on_listening=announce, only_route="mcp")


def _serve_stdio(context: "Context", project: "Project", groups: list[str]) -> None:
    import anyio

    from inquest.mcp.server import ToolServer
    from inquest.mcp.toolbox import Toolbox
    from inquest.service.context import local_user
    from inquest.service.workers import working

    with working(context), closing(Toolbox(context, project)) as toolbox:
        anyio.run(ToolServer(context, local_user(), toolbox, cast("list[Group]", groups)).serve_stdio)
