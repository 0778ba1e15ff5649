"""`inquest investigate`, and reading what it stored."""

import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from inquest.cli.flags import AsJson, ConfigFile, InvestigationId, SourceFlags, with_source_flags

if TYPE_CHECKING:
    from inquest.domain.report import Report


def register(app: typer.Typer) -> None:
    app.command()(investigate)
    app.command()(show)


@with_source_flags
def investigate(
    description: Annotated[str, typer.Argument(metavar="DESCRIPTION", help="What you see, in your own words.")],
    sources: SourceFlags,
    as_json: AsJson = False,
) -> None:
    """Find an incident's cause, and prove a fix where one can be."""
    from inquest.service.inputs import check_project

    config, project = sources.load()
    check_project(project)
    incident = sources.incident(description, project)

    from inquest.cli.running import investigate_here
    from inquest.service.context import open_context

    with open_context(config) as context:
        report = investigate_here(context, incident, project)
    _print_report(report, as_json)
    if report.offer and report.offer.executable:
        flag = f" --config {shlex.quote(str(sources.config))}" if sources.config else ""
        typer.echo(f"Nothing has been changed. To accept the offer: inquest approve {report.id}{flag}", err=True)


def show(
    investigation_id: InvestigationId,
    config: ConfigFile = None,
    as_json: AsJson = False,
    patch: Annotated[bool, typer.Option("--patch", help="Print only the patch, for `git apply`.")] = False,
) -> None:
    """Print a stored investigation's report."""
    from inquest.service import investigations
    from inquest.service.context import open_context
    from inquest.settings.config import load_config

    with open_context(load_config(config)) as context:
        report = investigations.report(context, investigation_id)
    if patch:
        typer.echo(investigations.best_patch(report).patch.encode("utf-8", "surrogateescape"), nl=False)
    else:
        _print_report(report, as_json)


def _print_report(report: "Report", as_json: bool) -> None:
    from inquest.cli.terminal import print_json, print_markdown
    from inquest.reports.markdown import render_markdown

    if as_json:
        print_json(report)
    else:
        print_markdown(render_markdown(report))
