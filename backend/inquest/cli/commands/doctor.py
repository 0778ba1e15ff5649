"""`inquest doctor`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from inquest.cli.flags import AsJson, SourceFlags, with_source_flags

if TYPE_CHECKING:
    from inquest.service.doctor import Finding

_COLOURS = {"ok": "green", "off": "bright_black", "warning": "yellow", "failed": "red"}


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
    findings = examine(config, [project] if sources.project else list(config.projects.values()), thorough=not quick)
    if as_json:
        typer.echo(json.dumps([finding.model_dump() for finding in findings], indent=2))
    else:
        _print(findings)
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(1)


def _print(findings: "list[Finding]") -> None:
    from inquest.cli.terminal import printable

    width = max(len(finding.name) for finding in findings)
    project = None
    for finding in findings:
        if finding.project != project:
            project = finding.project
            typer.secho(f"\nProject {project}", bold=True)
        status = typer.style(f"{finding.status:7}", fg=_COLOURS[finding.status])
        advice = f"{finding.detail.rstrip('.')}. {finding.remedy}" if finding.remedy else finding.detail
        typer.echo(f"{status}  {printable(finding.name):{width}}  {printable(advice)}")
