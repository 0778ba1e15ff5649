"""A script that shows a fault, and what a test of it should assert."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from inquest.lab.replay.probe.clues import Lead
from inquest.lab.replay.probe.script import Script

Meter = Callable[[], Any]


@dataclass(frozen=True)
class Check:
    assertion: str
    contrast: str = ""
    """In words, how the deployed revision breaks it. Empty when it only confirms the healthy result."""
    topic: str = "wrong"
    """The kind of symptom that a breach can explain."""
    subject: str = ""
    """The expression whose value differs."""
    fixture: str = ""
    meter: Meter | None = None
    variable: str = ""
    """The name that the assertion gives to the meter's readings."""


@dataclass
class Finding:
    lead: Lead | None
    script: Script
    checks: list[Check]
    fault: str
    """What goes wrong, such as `it fails with KeyError`."""
    outcome: str = ""
    """What should happen, for the test's name. Empty for a test that has a name already."""
    healthy: str | None = None
    expected_error: str | None = None
    is_refusal: bool = False
    """The healthy revision refuses the input, so a better reproduction may exist."""

    @property
    def summary(self) -> str:
        return f"{', '.join(filter(None, (self.script.subject, self.script.manner)))}: {self.fault}"
