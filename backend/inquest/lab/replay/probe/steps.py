"""A request as a statement of a test, in the dialect of the project's test client."""

import re
from collections.abc import Set
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, quote

from .clues import Request, is_id_key, words_of
from .literals import Code, call, joined
from .payloads import positions, replaced
from .script import Stage

_PREFIXED_ID = re.compile(r"([a-z]{3,5})[_-](?=[a-zA-Z]*\d)[a-zA-Z0-9]+$")


@dataclass
class Harness:
    """A way to send requests to the project's app."""

    stage: Stage
    client: str
    flavour: str
    setup: list[str] = field(default_factory=list)
    headers: dict[Any, Any] | Code = field(default_factory=dict)
    names: dict[str, Any] = field(default_factory=dict)
    example: Request | None = None
    """The request that the project's own test sent at this point."""
    origin: str = ""
    only_creates: bool = False
    """Its set-up does nothing but send requests, so a logged lead-up can take its place."""

    def without_its_requests(self) -> "Harness":
        made = set(re.findall(r"(?m)^(\w+) = ", "\n".join(self.setup)))
        if not self.only_creates or not self.setup or made & set(re.findall(r"\w+", f"{self.client} {self.headers}")):
            return self
        names = {name: value for name, value in self.names.items() if not made & set(re.findall(r"\w+", name)[:2])}
        return replace(self, setup=[], names=names, example=None)

    @property
    def reader(self) -> str:
        return ".get_json()" if self.flavour == "flask" else ".json()"


@dataclass(frozen=True)
class Slot:
    """A place in a request that holds an id."""

    at: tuple[Any, ...]
    noun: frozenset[str]
    value: Any


@dataclass
class Step:
    method: str
    parts: dict[str, Any]
    """Its `path` (segments), `query`, `body` and `headers`. Any value in them may be an expression."""
    endpoint: str
    is_form: bool = False
    variable: str = ""
    is_redirected: bool = False
    """Its variable holds the id at the end of the address that it redirects to, and not its JSON."""

    @classmethod
    def of(cls, request: Request, body: Any, headers: Any) -> "Step":
        query = [list(pair) for pair in parse_qsl(request.path.partition("?")[2], keep_blank_values=True)]
        parts = {"path": request.segments, "query": query, "body": body, "headers": headers}
        return cls(request.method, parts, request.endpoint, request.is_form)

    def slots(self) -> list[Slot]:
        path, shape = self.parts["path"], self.endpoint.partition(" ")[2].split("/")
        found = [
            Slot(("path", i), _noun(shape[i - 1], path[i]), path[i]) for i in range(1, len(path)) if shape[i] == "*"
        ]
        found += [Slot(("query", i, 1), _noun(k), v) for i, (k, v) in enumerate(self.parts["query"]) if _holds_id(k, v)]
        for at, value in positions(self.parts["body"]):
            keys = [key for key in at if isinstance(key, str)]
            if keys and _holds_id(keys[-1], value):
                found.append(Slot(("body", *at), _noun(keys[-1], value) or _noun(" ".join(keys)), value))
        return [slot for slot in found if not isinstance(slot.value, Code)]

    def having(self, at: tuple[Any, ...], value: Any) -> "Step":
        return replace(self, parts=replaced(self.parts, at, value))

    def expression(self, harness: Harness) -> str:
        arguments, options, body = [self._url()], {}, self.parts["body"]
        if body is not None:
            if self.is_form:
                options["data"] = body
            elif harness.flavour in ("django", "rest_framework"):
                arguments.append(body)
                options |= {"content_type": "application/json"} if harness.flavour == "django" else {"format": "json"}
            else:
                options["json"] = body
        if self.parts["headers"]:
            options["headers"] = self.parts["headers"]
        if harness.flavour == "httpx" and body is not None and self.method in ("GET", "DELETE"):
            return "await " * harness.stage.is_async + call(
                f"{harness.client}.request", [self.method, *arguments], options
            )
        return "await " * harness.stage.is_async + call(f"{harness.client}.{self.method.lower()}", arguments, options)

    def statement(self, harness: Harness) -> str:
        sent = self.expression(harness)
        if self.variable in ("", "response", "first"):
            return f"{self.variable} = {sent}" if self.variable else sent
        if self.is_redirected:
            return f'created = {sent}\n{self.variable} = created.headers["Location"].strip("/").split("/")[-1]'
        return f"{self.variable} = {f'({sent})' if harness.stage.is_async else sent}{harness.reader}"

    def _url(self) -> Any:
        pieces = [piece for segment in self.parts["path"] for piece in ("/", _text(segment))][1:]
        for index, (key, value) in enumerate(self.parts["query"]):
            pieces += [
                "&" if index else "?",
                quote(key),
                "=",
                value if isinstance(value, Code) else quote(str(value), ":,/@"),
            ]
        return joined(pieces)


def _text(value: Any) -> str | Code:
    return value if isinstance(value, Code) else str(value)


def is_about(noun: Set[str], words: Set[str]) -> bool:
    """An id's prefix is often the start of its noun, as `pay_` is of `payment`."""
    return any(word.startswith(stem) for stem in noun for word in words)


def is_row_id(value: Any) -> bool:
    """As opposed to a value in a path, such as a date."""
    return bool(_PREFIXED_ID.match(str(value)) or re.fullmatch(r"\d+|[0-9a-f-]{12,}", str(value)))


def _noun(key: str, value: Any = "") -> frozenset[str]:
    prefix = _PREFIXED_ID.match(str(value))
    return frozenset((words_of(key) - {"ids", "uuid", "referenc"}) | ({prefix[1]} if prefix else set()))


def _holds_id(key: str, value: Any) -> bool:
    return type(value) in (int, str) and (is_id_key(key) or bool(_PREFIXED_ID.match(str(value))))
