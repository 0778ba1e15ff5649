"""What the logs say, in the form that the search takes."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass
class Request:
    method: str
    path: str
    """With its query."""
    status: int | None = None
    headers: dict[str, Any] = field(default_factory=dict)
    body: Any = None
    is_form: bool = False
    route: str | None = None
    values: dict[str, Any] = field(default_factory=dict)
    """Whatever else was logged while it was served."""

    @property
    def segments(self) -> list[str]:
        return self.path.partition("?")[0].split("/")

    @property
    def endpoint(self) -> str:
        """The method and the path without its ids, such as `POST /orders/*/pay`."""
        named = (self.route or "").split("/")
        named = named if len(named) == len(self.segments) else self.segments
        parts = [
            "*" if is_id(part) or name[:1] in set("{<:") else part
            for part, name in zip(self.segments, named, strict=True)
        ]
        return f"{self.method} {'/'.join(parts)}"

    @property
    def is_write(self) -> bool:
        """It changed something that a later request can read."""
        return self.method != "GET" and (self.status or 200) < 400 and not is_sign_in(self.path)

    @property
    def adds_to(self) -> str:
        return collection_of(self.endpoint) if self.method == "POST" and not is_sign_in(self.path) else ""


@dataclass
class Place:
    """A function of the project on the logged traceback."""

    path: str
    function: str
    variables: dict[str, Any] = field(default_factory=dict)
    code: str = ""
    """The line that was running, if the deployed revision has it."""


@dataclass
class Occurrence:
    """One time that the symptom showed."""

    request: Request | None = None
    lead_up: list[Request] = field(default_factory=list)
    """Earlier requests that share an id or a key with it, oldest first."""
    values: dict[str, Any] = field(default_factory=dict)
    payloads: list[Any] = field(default_factory=list)
    argv: list[str] = field(default_factory=list)
    arguments: list[Any] = field(default_factory=list)
    """A job's positional arguments."""
    is_repeat: bool = False
    """The same request was sent before, with the same key or order number."""


@dataclass
class Lead:
    """A symptom, and the inputs that were logged with it."""

    kind: Literal["exception", "message", "status", "slowdown", "silent"]
    title: str
    pattern: str | None = None
    is_central: bool = False
    """Users meet it, or the engineer describes it. Other errors may be old noise that the baseline happens to lack."""
    is_familiar: bool = False
    """It happened before the trouble too, only less often."""
    is_likeliest: bool = False
    """Of the leads that log no complaint, it is the closest to the description."""
    error_type: str = ""
    error_message: str = ""
    phrases: list[str] = field(default_factory=list)
    """The fixed parts of the logged message, in order."""
    places: list[Place] = field(default_factory=list)
    """Outermost first."""
    occurrences: list[Occurrence] = field(default_factory=list)
    background: list[Occurrence] = field(default_factory=list)
    """Requests of other kinds that were served shortly before and may have prepared the fault, likeliest first."""
    topics: list[str] = field(default_factory=list)
    """What the symptom is about, such as `slow` or `exhausted`. It says which measures of work can explain it."""

    def is_said_by(self, text: str) -> bool:
        position = 0
        for phrase in self.phrases:
            position = text.find(phrase, position)
            if position < 0:
                return False
        return bool(self.phrases)


def collection_of(endpoint: str) -> str:
    """`/orders`, for `POST /orders/` and for `POST /orders/new`."""
    return re.sub(r"(?:/(?:new|create|add))?/?$", "", endpoint.partition(" ")[2])


def is_same_endpoint(one: Request, other: Request) -> bool:
    ours, theirs = one.endpoint.split("/"), other.endpoint.split("/")
    return len(ours) == len(theirs) and all(a == b or "*" in (a, b) for a, b in zip(ours, theirs, strict=True))


def succeeded(status: int | None) -> bool:
    return status is not None and status < 300


def is_sign_in(path: str) -> bool:
    return bool(re.search(r"(?i)(?:log|sign)[-_]?(?:in|up)\b|/(?:auth|sessions?|token|register)\b", path))


def is_credential(header: str) -> bool:
    return bool(re.search(r"(?i)auth|token|secret|signature|cookie|(?<!idempotency-)key", header))


def is_id(text: str) -> bool:
    return bool(re.search(r"\d|^[a-z]{2,5}_[a-f]{6,}$", text)) and not re.fullmatch(
        r"v\d+(\.\d+)?|[a-z]{4,}2|2fa", text
    )


def is_number(value: Any) -> bool:
    """Logs and money types write one as text."""
    return bool(re.fullmatch(r"-?\d+(?:\.\d+)?", str(value)))


def is_id_key(key: str) -> bool:
    return bool(re.search(r"(?:^|[_-])(?:id|pk|uuid)s?$|[a-z]Ids?$", key))


def words_of(text: str) -> set[str]:
    """Stems, so that `refunded`, `refunds` and `RefundError` meet."""
    words = re.findall(r"[a-z]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return {re.sub(r"(?<=\w{3})(?:ies|ied|ings?|ed|es|s|e|y)$", "", word) for word in words}
