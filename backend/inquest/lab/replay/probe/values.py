"""Reads live objects as expressions with plain values, such as `order["items"][0]["id"]`."""

import contextlib
import dataclasses
import datetime
import decimal
import enum
import inspect
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from .literals import literal

MAX_ITEMS = 40
MAX_LIST_ITEMS = 5
MAX_TEXT = 500


def flatten(expression: str, value: Any, depth: int = 4) -> Iterator[tuple[str, Any]]:
    if isinstance(value, enum.Enum):
        yield from flatten(f"{expression}.value", value.value, 0)
    elif value is None or type(value) in (bool, int, float) or (isinstance(value, str) and len(value) <= MAX_TEXT):
        yield expression, str(value) if isinstance(value, str) else value
    elif isinstance(value, bytes):
        with contextlib.suppress(UnicodeDecodeError):
            yield from flatten(f"{expression}.decode()", value.decode(), 0)
    elif isinstance(value, decimal.Decimal | uuid.UUID | datetime.date | datetime.timedelta):
        yield f"str({expression})", str(value)
    elif isinstance(value, list | tuple) and depth:
        yield f"len({expression})", len(value)
        for index, item in enumerate(value[:MAX_LIST_ITEMS]):
            yield from flatten(f"{expression}[{index}]", item, depth - 1)
    elif depth:
        for suffix, item in parts_of(value)[:MAX_ITEMS]:
            yield from flatten(expression + suffix, item, depth - 1)


def body_of(response: Any) -> Any:
    """A test client's response as JSON, or None."""
    with contextlib.suppress(Exception):
        return response.get_json(silent=True) if hasattr(response, "get_json") else response.json()
    return None


def parts_of(value: Any) -> list[tuple[str, Any]]:
    # The project's objects may raise anything from a property or a lazy attribute; such an object is just not read.
    with contextlib.suppress(Exception):
        if isinstance(value, Mapping) or type(value).__name__ == "Row":
            mapping = dict(getattr(value, "_mapping", value))
            return [(f"[{literal(key)}]", item) for key, item in mapping.items() if type(key) in (str, int)]
        if (
            inspect.ismodule(value)
            or inspect.isclass(value)
            or inspect.isroutine(value)
            or "Mock" in type(value).__name__
        ):
            return []
        if hasattr(value, "status_code") and hasattr(value, "headers"):
            return [(".status_code", value.status_code), *_contents(value)]
        names = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else vars(value)
        names = dict.fromkeys([*names, *(["id"] if hasattr(value, "id") else [])])
        return [(f".{name}", getattr(value, name)) for name in names if name.isidentifier() and name[0] != "_"]
    return []


def _contents(response: Any) -> list[tuple[str, Any]]:
    """A page is left to `figures_on`."""
    if (body := body_of(response)) is not None:
        return [(".get_json()" if hasattr(response, "get_json") else ".json()", body)]
    if 300 <= response.status_code < 400:
        return [('.headers["Location"]', response.headers.get("Location"))]
    is_text = response.headers.get("Content-Type", "").startswith(("text/plain", "text/csv", "text/calendar"))
    return [(".text", response.text)] if is_text and hasattr(response, "text") else []
