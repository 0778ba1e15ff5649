"""The catalogue of commands that may be proposed."""

import re
from ipaddress import ip_network
from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from inquest.domain.evidence import CauseKind
from inquest.settings.section import Section

Argument = Literal[
    "address", "host", "namespace", "deployment", "statefulset", "daemonset", "pod", "service", "process"
]
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


class Command(Section):
    """A [projects.NAME.remediation.commands.NAME] table."""

    title: str
    run: list[str] = Field(min_length=1)
    """The program and its arguments. `{address}` and the like stand for what the cause is about."""
    causes: list[CauseKind] = Field(min_length=1)
    unless: list[str] = []
    """It does not suit a cause that is also about one of these, such as `setting` or `host`."""
    only: dict[Argument, list[str]] = {}
    """The values that an argument may take: networks for an address, otherwise names in which `*` is any text."""
    never: dict[Argument, list[str]] = {}

    @property
    def arguments(self) -> list[str]:
        return list(dict.fromkeys(PLACEHOLDER.findall(" ".join([*self.run, self.title]))))

    @model_validator(mode="after")
    def _arguments_have_types(self) -> Self:
        if PLACEHOLDER.search(self.run[0]):
            raise ValueError("the program itself must be fixed")
        if unknown := [name for name in self.arguments if name not in get_args(Argument)]:
            raise ValueError(f"{{{unknown[0]}}} is not an argument; use one of {', '.join(get_args(Argument))}")
        if unused := [name for name in (*self.only, *self.never) if name not in self.arguments]:
            raise ValueError(f"it limits {unused[0]}, which the command does not use")
        for network in (*self.only.get("address", []), *self.never.get("address", [])):
            ip_network(network)
        return self


class RemediationSettings(Section):
    """The [projects.NAME.remediation] table."""

    execute: bool = False
    commands: dict[str, Command] = {}
    """The first that suits the cause is proposed."""
    variables: dict[str, str] = {}
    """The commands' environment. They inherit only PATH."""
    secret_env: list[str] = []
    """Variables of Inquest's own environment that the commands get too, and that their output never shows."""
    timeout: float = Field(default=120, gt=0)
    recheck_seconds: float = Field(default=60, ge=0, le=900)
    """How long after a command the symptom is looked at again."""

    @model_validator(mode="after")
    def _only_listed_commands_run(self) -> Self:
        if self.execute and not self.commands:
            raise ValueError("execute needs a catalogue of commands")
        return self
