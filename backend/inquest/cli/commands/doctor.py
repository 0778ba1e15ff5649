"""`inquest doctor`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from inquest.cli.flags import AsJson, SourceFlags, with_source_flags

if TYPE_CHECKING:
    from inquest.service.doctor import Finding

_COLOURS = {"ok": "green", "off": "bright_black", "warning": "yellow", "failed": "red"}
_NAME_WIDTH = 20


def register(app: typer.Typer) -> None:
    app.command()(doctor)


@with_source_flags
def doctor(
    sources: SourceFlags,
    quick: Annotated[bool, typer.Option("--quick", help="Skip slow checks, such as running a test.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say what works, and how to mend what does not."""
    from inquest.service.doctor import examine

    config, project = sources.load()
    projects = [project] if sources.project or sources.repo else list(config.projects.values())
    if not (quick or as_json) and any(each.repo or each.url for each in projects):
        typer.echo("Building a test environment can take minutes the first time; --quick skips it.\n", err=True)
    findings: list[Finding] = []
    for finding in examine(config, projects, thorough=not quick):
        if not as_json:
            _print(finding, starts_project=bool(findings) and finding.project != findings[-1].project)
        findings.append(finding)
    if as_json:
        typer.echo(json.dumps([finding.model_dump() for finding in findings], indent=2))
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(1)


def _print(finding: "Finding", starts_project: bool) -> None:
    from inquest.cli.terminal import printable

    if starts_project:
        typer.secho(f"\nProject {finding.project}", bold=True)
    status = typer.style(f"{finding.status:7}", fg=_COLOURS[finding.status])
    advice = f"{finding.detail.rstrip('.')}. {finding.remedy}" if finding.remedy else finding.detail
    typer.echo(f"{status}  {printable(finding.name):{_NAME_WIDTH}}  {printable(advice)}")
