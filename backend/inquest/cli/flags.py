"""The flags that name sources, shared by every command that investigates."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

if TYPE_CHECKING:
    from inquest.domain.incident import Incident
    from inquest.settings.config import Config
    from inquest.settings.project import Project

ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", help="An inquest.toml, in place of the one in INQUEST_HOME.")
]
InvestigationId = Annotated[str, Argument(metavar="ID", help="As `inquest investigate` printed it.")]
AsJson = Annotated[bool, Option("--json", help="Print only JSON on standard output.")]

_NOT_PROJECT_SETTINGS = {"since", "until", "project", "config"}


@dataclass
class SourceFlags:
    repo: Annotated[Path | None, Option(metavar="DIR", help="The git repository. It is only read.")] = None
    logs: Annotated[list[Path] | None, Option(metavar="PATH", help="A log file or folder. Repeatable.")] = None
    metrics: Annotated[list[Path] | None, Option(metavar="PATH", help="A metrics file or folder. Repeatable.")] = None
    traces: Annotated[list[Path] | None, Option(metavar="PATH", help="A traces file or folder. Repeatable.")] = None
    topology: Annotated[Path | None, Option(metavar="FILE", help="Which service calls which.")] = None
    docs: Annotated[list[Path] | None, Option(metavar="PATH", help="Runbooks and other docs. Repeatable.")] = None
    db: Annotated[str | None, Option(metavar="URL", help="The application's database. It is only read.")] = None
    since: Annotated[str | None, Option(metavar="TIME", help="When the trouble began.")] = None
    until: Annotated[str | None, Option(metavar="TIME", help="When it ended.")] = None
    timezone: Annotated[str | None, Option(metavar="ZONE", help="The zone of times that name none.")] = None
    revision: Annotated[str | None, Option(metavar="REF", help="What production runs. HEAD if omitted.")] = None
    repro: Annotated[Path | None, Option(metavar="FILE", help="A script or pytest file that shows the fault.")] = None
    test_command: Annotated[str | None, Option(metavar="CMD", help="How to run the project's tests.")] = None
    python: Annotated[Path | None, Option(metavar="PATH", help="An interpreter with the project's packages.")] = None
    project: Annotated[str | None, Option(metavar="NAME", help="A project of inquest.toml.")] = None
    config: ConfigFile = None

    def load(self) -> "tuple[Config, Project]":
        """The configuration with the flags laid over the chosen project, which becomes its first."""
        from inquest.settings.config import load_config

        config = load_config(self.config)
        given = {
            name: _absolute(value) for name, value in vars(self).items() if value and name not in _NOT_PROJECT_SETTINGS
        }
        project = self._chosen(config).model_copy(update=given)
        if self.repo:
            project.url = None
        if self.db:
            project.db_env = None
        config.projects = {project.name: project} | config.projects | {project.name: project}
        return config, project

    def _chosen(self, config: "Config") -> "Project":
        if self.project or not self.repo:
            return config.project(self.project)

        from inquest.service.checkouts import project_of_checkout
        from inquest.settings.project import Project
        from inquest.sources.mirror import repository_name

        checkout = self.repo.expanduser().resolve()
        if project := project_of_checkout(config, checkout):
            return project
        echo(f"No project of inquest.toml is in {checkout}; --project NAME applies one's settings to it.", err=True)
        return Project(name=repository_name(str(checkout)))

    def incident(self, description: str, project: "Project") -> "Incident":
        from inquest.service.inputs import describe_incident

        return describe_incident(description, project, self.since, self.until)


def with_source_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared flags, which it receives together as its parameter `sources`."""
    flags = [
        inspect.Parameter(flag.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag.type)
        for flag in fields(SourceFlags)
    ]
    parameters: list[inspect.Parameter] = []
    for own in inspect.signature(command).parameters.values():
        parameters += flags if own.name == "sources" else [own.replace(kind=inspect.Parameter.KEYWORD_ONLY)]

    @functools.wraps(command)
    def gather(**values: Any) -> None:
        sources = SourceFlags(**{flag.name: values.pop(flag.name) for flag in flags})
        command(sources=sources, **values)

    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather


def _absolute(value: object) -> object:
    if isinstance(value, list):
        return [_absolute(item) for item in value]
    # Links stay unresolved: a virtual environment's interpreter is one.
    return value.expanduser().absolute() if isinstance(value, Path) else value
