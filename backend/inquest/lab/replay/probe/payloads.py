"""Works on nested JSON values: overlays what was logged, and varies what was not."""

import contextlib
import copy
import re
from collections.abc import Iterator
from typing import Any

from .clues import Lead, Occurrence, is_id_key
from .literals import Code
from .nearness import IN_THE_FUNCTION, distance

MAX_VARIATIONS = 48
SECRET = "[masked]"
"""Stands for a logged secret, which must never reach a test."""

Position = tuple[Any, ...]
_ABSENT = object()


def positions(value: Any, at: Position = ()) -> Iterator[tuple[Position, Any]]:
    """Every part of a value, outer ones first."""
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in parts:
        yield (*at, key), item
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from positions(item, (*at, key))


def replaced(value: Any, at: Position, new: Any) -> Any:
    result = holder = copy.deepcopy(value)
    for key in at[:-1]:
        holder = holder[key]
    if new is _ABSENT:
        del holder[at[-1]]
    else:
        holder[at[-1]] = new
    return result


def same_key(key: Any) -> str:
    return re.sub(r"^x-|[^a-z0-9]", "", str(key).lower())


def overlaid(example: Any, logged: dict[str, Any]) -> Any:
    """The example, with each field that the logs name set to its logged value."""
    known = {same_key(key): value for key, value in logged.items() if value != SECRET}
    for at, old in list(positions(example)):
        if same_key(at[-1]) in known and not isinstance(old, Code):
            with contextlib.suppress(LookupError, TypeError, ValueError):
                example = replaced(example, at, like(old, known[same_key(at[-1])]))
    return example


def without_secrets(logged: Any, example: Any) -> Any:
    spare = dict(positions(example))
    for at, value in list(positions(logged)):
        if value == SECRET:
            logged = replaced(logged, at, spare.get(at, "example"))
    return logged


def like(old: Any, new: Any) -> Any:
    """Plain-text logs lose types, so a logged value takes the type of the one that it replaces."""
    if new is None or old is None or type(old) is type(new):
        return new
    if isinstance(old, dict | list) or isinstance(new, dict | list):
        raise TypeError("A part cannot stand for a whole")
    if isinstance(old, str):
        return str(new)
    if isinstance(new, str) and not isinstance(old, bool):
        with contextlib.suppress(ValueError):
            return float(new) if "." in new else int(new)
    return new


def variations(payload: Any, lead: Lead, occurrence: Occurrence) -> list[Any]:
    """Payloads that differ in one place, those that the error's text suggests first."""
    named = [(at, value) for at, value in positions(payload) if not isinstance(at[-1], Code)]
    # An expression is a test's own id or object, which is taken away only where the failing code reads it.
    parts = [(at, v) for at, v in named if not isinstance(v, Code) or distance(at[-1], lead) <= IN_THE_FUNCTION]
    parts.sort(key=lambda part: distance(part[0][-1], lead))
    leaves = [(at, v) for at, v in parts if not isinstance(v, dict | list | Code) and not is_id_key(str(at[-1]))]
    message = lead.error_message or lead.title
    quoted = [text for text in re.findall(r"""['"]([^'"\n]{1,80})['"]""", message) if text != "NoneType"]
    numbers = re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])", lead.error_message)
    nulls = [(at, None) for at, _ in parts]
    gaps = [(at, _ABSENT) for at, _ in parts if isinstance(at[-1], str)]
    changes: list[tuple[Position, Any]] = [(at, new) for at, new in gaps if at[-1] in quoted]
    if is_about_null(lead):
        changes += sorted([*gaps, *nulls], key=lambda change: distance(change[0][-1], lead))
    changes += [(at, like(old, hint)) for at, old in leaves for hint in [*quoted, *numbers] if old is not None]
    if isinstance(payload, dict):
        unused = {key: value for key, value in occurrence.values.items() if key not in payload and value != SECRET}
        changes += [((key,), value) for key, value in unused.items()]
    changes += [(at, edge) for at, old in parts for edge in _edges(old)] + gaps + nulls
    found: list[Any] = []
    for at, new in changes:
        varied = replaced(payload, at, new)
        found += [varied] if varied != payload and varied not in found else []
    return found[:MAX_VARIATIONS]


def is_about_null(lead: Lead) -> bool:
    return bool(re.search(r"None|(?i:null)", lead.error_message or lead.title))


def _edges(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [0, str(value), value + 0.99, -value]
    if isinstance(value, str) and re.fullmatch(r"\d+(?:\.\d+)?", value):
        return ["", "0", "1,234.50", "12,50", "19.99", f"-{value}"]
    if isinstance(value, str) and (time := re.fullmatch(r"(\d{4}-\d\d-\d\d)([T ][\d:.]+)?(Z|[+-][\d:]+)?", value)):
        local = time[1] + (time[2] or "T00:00:00")
        return [local, f"{local}Z", f"{local}+02:00", time[1], ""]
    if isinstance(value, str):
        return ["", f"Łucja O'{value}", value.partition(" ")[0], value.swapcase()]
    return [[], value * 3] if isinstance(value, list) else [{}] if isinstance(value, dict) else []
