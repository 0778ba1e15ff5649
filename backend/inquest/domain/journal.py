"""What a run needs from the store."""

from typing import Any, Protocol

from inquest.domain.events import Event
from inquest.domain.evidence import Receipt
from inquest.domain.report import Report


class Journal(Protocol):
    """One investigation's durable record. Safe to use from several threads."""

    @property
    def id(self) -> str: ...

    def emit(self, event: Event, key: str | None = None) -> None:
        """Append an event, unless one with this key is already there."""

    def recall(self, key: str) -> Any | None:
        """The JSON value that was remembered under this key."""

    def remember(self, key: str, value: Any) -> None:
        """Store a JSON value, replacing any under this key."""

    def save_receipt(self, receipt: Receipt) -> None:
        """Store a receipt, replacing any with its id."""

    def receipts(self) -> list[Receipt]: ...

    def hints(self) -> list[str]:
        """Every hint so far, oldest first."""

    def is_cancelled(self) -> bool: ...

    def save_report(self, report: Report) -> None:
        """Store this version of the report, replacing the same version."""
