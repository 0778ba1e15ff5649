"""What crosses the sandbox's wall."""

import dataclasses
import typing
from dataclasses import dataclass, field
from typing import Any

from .clues import Lead
from .script import Trial

ANSWER_MARK = "inquest-probe-answer:"


@dataclass
class Job:
    folder: str
    """Where the project's convention puts a new test."""
    leads: list[Lead] = field(default_factory=list)
    manifests: list[str] = field(default_factory=list)
    """The files that hold the deployment's environment variables, likeliest first."""
    checks_settings: bool = False
    """The settings' code or a manifest has changed lately."""
    is_thorough: bool = False
    """Go on after the first way to reproduce a lead."""
    repeat: list[Trial] = field(default_factory=list)
    """Trials to run as they are, in place of a search."""


@dataclass
class Answer:
    trials: list[Trial] = field(default_factory=list)
    searched: int = 0
    """How many of the leads were searched. The search stops after the first that yields a trial."""
    notes: list[str] = field(default_factory=list)
    is_cut_short: bool = False


def restore(kind: Any, data: Any) -> Any:
    """The inverse of `dataclasses.asdict`."""
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        return kind(**{name: restore(hints[name], value) for name, value in data.items()})
    inner = typing.get_args(kind)
    if typing.get_origin(kind) is list:
        return [restore(inner[0], item) for item in data]
    if type(None) in inner and data is not None:
        return restore(inner[0], data)
    return data
