"""What every place of publication does."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from inquest.domain.errors import SourceError
from inquest.reports.markup import plain


class NumberTakenError(SourceError):
    """Another document has this number already."""


@dataclass(frozen=True)
class Document:
    id: str
    name: str | None
    title: str
    text: str
    trace: str

    @property
    def heading(self) -> str:
        return f"{self.name}: {self.title}" if self.name else self.title

    @property
    def markdown(self) -> str:
        return f"# {plain(self.heading)}\n\n{self.text}\n\n## Trace\n\n{self.trace}\n"


class Destination(Protocol):
    """Both methods raise SourceError."""

    def highest_number(self) -> int: ...

    def publish(self, document: Document) -> str:
        """Create the document, or replace its earlier text, and return where it is."""


def highest_among(names: Iterable[str], prefix: str) -> int:
    numbers = (re.match(rf"(?i){re.escape(prefix)}-(\d{{1,8}})(?!\d)", name) for name in names)
    return max((int(number[1]) for number in numbers if number), default=0)
