"""One assertion of a test."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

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
