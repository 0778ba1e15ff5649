"""Writes values as Python source. Logged text reaches a test only through here, so it stays data."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

WIDTH = 92


@dataclass(frozen=True)
class Code:
    """An expression, where a value would stand."""

    source: str


def literal(value: Any, room: int = WIDTH) -> str:
    if isinstance(value, Code):
        return value.source
    if isinstance(value, str):
        quoted = repr(value)
        return f'"{quoted[1:-1]}"' if quoted[0] == "'" and '"' not in value else quoted
    if isinstance(value, dict):
        entries = [
            f"**{key.source}" if isinstance(key, Code) else f"{literal(key)}: {literal(item, room - len(str(key)) - 8)}"
            for key, item in value.items()
        ]
        return _bracketed("{", entries, "}", room)
    if isinstance(value, list):
        return _bracketed("[", [literal(item, room - 4) for item in value], "]", room)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def call(function: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> str:
    parts = [literal(value, WIDTH - 4) for value in arguments]
    parts += [f"{name}={literal(value, WIDTH - 5 - len(name))}" for name, value in keywords.items()]
    return _bracketed(f"{function}(", parts, ")", WIDTH - 12)


def joined(parts: Sequence[str | Code]) -> str | Code:
    """The concatenation of text and expressions."""
    if not any(isinstance(part, Code) for part in parts):
        return "".join(map(str, parts))
    pieces = [
        "{" + part.source.replace('"', "'") + "}"
        if isinstance(part, Code)
        else part.encode("unicode_escape").decode().replace('"', '\\"').replace("{", "{{").replace("}", "}}")
        for part in parts
    ]
    return Code(f'f"{"".join(pieces)}"')


def _bracketed(opening: str, parts: list[str], closing: str, room: int) -> str:
    line = f"{opening}{', '.join(parts)}{closing}"
    if not parts or (len(line) <= room and "\n" not in line):
        return line
    return "\n".join([opening, *(textwrap.indent(f"{part},", "    ") for part in parts), closing])
