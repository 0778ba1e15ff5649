"""Turns the `repr` of a local variable, as error trackers send it, back into a value."""

import ast
import contextlib
import re
from typing import Any

from .literals import Code
from .project import class_named

MISSING = object()
_VALUE_TYPES = {
    "Decimal": "decimal",
    "UUID": "uuid",
    **dict.fromkeys(("date", "datetime", "timedelta", "timezone"), "datetime"),
}


def revived(value: Any) -> Any:
    """Literals have been read already. Of the rest, only plain constructors are taken; other text stays text."""
    if isinstance(value, dict | list):
        items = {key: revived(item) for key, item in (value.items() if isinstance(value, dict) else enumerate(value))}
        kept = {key: item for key, item in items.items() if item is not MISSING}
        return kept if isinstance(value, dict) else list(kept.values())
    if not isinstance(value, str):
        return value
    if value.startswith("<") or value == "[Filtered]":
        return MISSING
    with contextlib.suppress(ValueError, SyntaxError, MemoryError, RecursionError):
        tree = ast.parse(re.sub(r"\bdatetime\.(?=date|time|UTC)", "", value), mode="eval").body
        if isinstance(tree, ast.Call | ast.Tuple | ast.Set) and _is_plain(tree):
            return Code(ast.unparse(tree))
    return value


def _is_plain(tree: ast.expr) -> bool:
    """Logged text becomes code only if it can do no more than build values."""
    shapes = (
        ast.Call,
        ast.keyword,
        ast.Constant,
        ast.Dict,
        ast.List,
        ast.Tuple,
        ast.Set,
        ast.Load,
        ast.UnaryOp,
        ast.USub,
    )
    return all(
        isinstance(node, shapes)
        or (isinstance(node, ast.Name) and (node.id in _VALUE_TYPES or class_named(node.id)))
        or (isinstance(node, ast.Attribute) and ast.unparse(node) == "timezone.utc")
        for node in ast.walk(tree)
    )


def imports_for(source: str) -> list[str]:
    names = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    homes = {name: found[0].name if (found := class_named(name)) else _VALUE_TYPES.get(name) for name in sorted(names)}
    return [f"from {home} import {name}" for name, home in homes.items() if home]
