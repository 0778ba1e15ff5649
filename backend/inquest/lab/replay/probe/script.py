"""A candidate test, and what was seen when it ran."""

import re
from dataclasses import dataclass, field
from typing import Any

from .clues import Lead, Request, is_sign_in


@dataclass
class Stage:
    """Everything of a test file but the test's body."""

    folder: str
    """Where the file must be, to see its fixtures."""
    support: list[str] = field(default_factory=list)
    """Statements of the module. Those that the test does not need are left out."""
    fixtures: list[str] = field(default_factory=list)
    factories: list[str] = field(default_factory=list)
    """The fixtures that are only functions, and so can go when the test does not call them."""
    decorators: list[str] = field(default_factory=list)
    class_header: str = ""
    members: list[str] = field(default_factory=list)
    is_async: bool = False

    @property
    def is_test_case(self) -> bool:
        """A `unittest` class, whose tests cannot ask for fixtures."""
        return bool(
            re.search(r"class \w+\(.*Case", "\n".join([self.class_header, *self.support * ("(" in self.class_header)]))
        )


@dataclass
class Script:
    stage: Stage
    setup: list[str]
    action: list[str]
    watched: list[str]
    """Expressions whose values after the action are its result."""
    subject: str
    """What the action is, such as `POST /orders/*/pay` or `send_invoice`."""
    manner: str = ""
    """What else it takes, such as `when sent twice`."""
    is_metered: bool = False
    """Count its queries and read their plans."""
    is_invented: bool = False
    """Its input was guessed and not logged, so a failure proves nothing unless another revision is free of it."""


@dataclass
class Failure:
    types: list[str]
    """The exception's class, then those of its causes."""
    message: str
    functions: list[str]
    escaped: bool = False
    code: list[str] = field(default_factory=list)
    """The project's lines on its traceback."""


@dataclass
class Line:
    text: str
    level: int = 0
    channel: str = "output"
    """How a test can see it: `caplog`, `logging` for a logger that does not propagate, or `output`."""


@dataclass
class Exchange:
    """A request that a test client made."""

    request: Request
    reply: Any = None
    flavour: str = ""
    step: int | None = None
    """The index of the test's statement that made it. None when a fixture did."""
    client: str = ""
    names: dict[str, Any] = field(default_factory=dict)
    """The expressions that the test could use at that moment, with their values."""


@dataclass
class Observation:
    ran: bool = False
    """False when the test broke before its action."""
    problem: str = ""
    failures: list[Failure] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    work: dict[str, Any] = field(default_factory=dict)
    """Each meter's readings."""
    hosts: list[str] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    reached: list[str] = field(default_factory=list)
    factories: list[str] = field(default_factory=list)

    @property
    def status(self) -> int | None:
        status = self.values.get("response.status_code")
        return status if isinstance(status, int) else None

    @property
    def location(self) -> str:
        return self.values.get('response.headers["Location"]') or ""

    @property
    def has_succeeded(self) -> bool:
        """A form is answered with a redirect to its result."""
        return (self.status or 500) < 300 or (self.status in (302, 303) and not is_sign_in(self.location))

    def fails_at(self, line: str) -> bool:
        """Taken as true where either line is unknown."""
        own = [code for failure in self.failures for code in failure.code]
        return not own or any(line in code for code in own)

    @property
    def crashed(self) -> bool:
        return not self.ran or any(failure.escaped for failure in self.failures) or (self.status or 0) >= 500

    def shows(self, lead: Lead) -> bool:
        """Whether this is the logged failure, and not merely some failure."""
        if lead.kind == "exception":
            return any(_is_logged(failure, lead) for failure in self.failures) or any(
                _is_printed(line.text, lead) for line in self.lines
            )
        if lead.kind == "message":
            # What a caller logs may be the text of an exception that the code under test only raises.
            raised = [failure.message for failure in self.failures]
            is_quoted = any(lead.error_type in f.types and f.message[:30] in lead.title for f in self.failures)
            return is_quoted or any(map(lead.is_said_by, [*(line.text for line in self.lines), *raised]))
        if lead.kind == "status":
            logged = {each.request.status for each in lead.occurrences if each.request}
            return self.status in logged or (self.ran and self.crashed and 500 in logged)
        return False


@dataclass
class Trial:
    """Scripts that share their stage and set-up, run one after the other in one process."""

    scripts: list[Script]
    lead: int = 0
    seen: list[Observation] = field(default_factory=list)
    is_hit: bool = False


def _is_logged(failure: Failure, lead: Lead) -> bool:
    """Any request can be the one that finds a pool empty, so there the place does not matter."""
    places = [] if "exhausted" in lead.topics else lead.places[-1:]
    return lead.error_type in failure.types and all(place.function in failure.functions for place in places)


def _is_printed(text: str, lead: Lead) -> bool:
    return lead.error_type in text and all(place.function in text for place in lead.places[-1:]) and "File " in text
