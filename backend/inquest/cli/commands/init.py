"""`inquest init`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from inquest.cli.flags import ConfigFile

if TYPE_CHECKING:
    from inquest.service.onboarding import Draft


def register(app: typer.Typer) -> None:
    app.command()(init)


def init(
    location: Annotated[str, Argument(metavar="PATH_OR_URL", help="A git checkout, or a git URL to mirror.")] = ".",
    name: Annotated[str | None, Option(help="The project's name. The repository's if omitted.")] = None,
    logs: Annotated[list[Path] | None, Option(metavar="PATH", help="A log file or folder. Repeatable.")] = None,
    token_env: Annotated[str | None, Option(metavar="NAME", help="The variable with a token for the URL.")] = None,
    only_print: Annotated[bool, Option("--print", help="Print the project's table and write nothing.")] = False,
    config_file: ConfigFile = None,
) -> None:
    """Find a repository's services and tests, and add it to inquest.toml."""
    from inquest.cli.terminal import printable
    from inquest.service.onboarding import add_to_file, draft_project
    from inquest.settings.config import load_config

    config = load_config(config_file, may_be_missing=True)
    draft = draft_project(config, location, name, logs or [], token_env)
    typer.echo(printable(_findings(draft)), err=only_print)
    if only_print:
        typer.echo(draft.toml, nl=False)
        return
    file, name = config_file or config.environment.home / "inquest.toml", draft.project.name
    if add_to_file(config, draft, file):
        typer.echo(printable(f"Added {name} to {file}."))
    else:
        typer.echo(printable(f"{file} has {name} already, and was left as it is. --print shows what init would write."))
    flags = ["--config", str(config_file)] if config_file else []
    flags += ["--project", name] if config.projects.keys() - {name} else []
    next_step = shlex.join(["inquest", "doctor", *flags])
    typer.echo(printable(f"Next, `{next_step}` builds the environment and runs one test."))


def _findings(draft: "Draft") -> str:
    lines = []
    for name, needs in draft.needs.items():
        service = draft.project.services.get(name)
        facts: dict[str, Sequence[str]] = {
            "root": [service.root] if service else [],
            "shared": service.shared if service else [],
            "dependencies": needs.dependency_files,
            "tests": [needs.test_command] if needs.test_command else [],
            "test servers": [server.kind for server in needs.lab.services],
        }
        lines += [name, *(f"  {label:14}{', '.join(values)}" for label, values in facts.items() if values)]
        lines += [*(f"  {question}" for question in needs.open_questions), ""]
    return "\n".join(lines)
