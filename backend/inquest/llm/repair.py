"""Finds the JSON in a reply, among fences, chatter and small slips."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from inquest.llm.errors import UnusableReplyError

Shape = TypeVar("Shape", bound=BaseModel)

_STRING = r'"(?:[^"\\]|\\.)*"'
_OPENING = re.compile(r"""{\s*["'}]""")
_STRUCTURE = re.compile(rf"{_STRING}|[{{}}]", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])", re.DOTALL)
_BACKSLASH = re.compile(r'(\\["\\/bfnrt]|\\u[\da-fA-F]{4})|\\')
_MAX_CANDIDATES = 50


def without_thinking(text: str) -> str:
    """Servers with no reasoning parser leave the thoughts in the content."""
    answer = text.rpartition("</think>")[2].strip()
    return "" if answer.startswith("<think>") else answer


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """The outermost objects that can be read, in order. One that is never closed is not completed by guessing."""
    position = 0
    for _ in range(_MAX_CANDIDATES):
        opening = _OPENING.search(text, position)
        end = _end_of_object(text, opening.start()) if opening else None
        if opening is None or end is None:
            return
        if isinstance(value := _lenient(text[opening.start() : end]), dict):
            yield value
        position = end


def parse(text: str, shape: type[Shape]) -> Shape:
    """The last object that has the shape: chatter tends to show a draft or the format before the answer."""
    fields = shape.model_fields.keys()
    problem = "The reply held no complete JSON object of the required shape."
    for value in reversed([found for found in json_objects(text) if found.keys() & fields]):
        try:
            return _validated(value, shape)
        except ValidationError as error:
            problem = f"The JSON did not have the required shape: {describe(error)}."
    raise UnusableReplyError(problem)


def describe(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def _validated(value: dict[str, Any], shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate(value)
    except ValidationError:
        # Models write null for a field that they mean to leave at its default.
        return shape.model_validate(without_nulls(value))


def _end_of_object(text: str, start: int) -> int | None:
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None


def _lenient(text: str) -> object:
    """JSON; or JSON with trailing commas, raw line breaks or a regex's lone backslashes; or a Python literal."""
    mended = _BACKSLASH.sub(lambda found: found[1] or "\\\\", text)
    mended = _TRAILING_COMMA.sub(lambda found: found[1] or "", mended)
    try:
        return storable(json.loads(mended, strict=False))
    except (ValueError, RecursionError):
        return literal(mended)


def literal(source: str | ast.expr) -> Any:
    """The value of a Python literal that JSON could hold, or None."""
    try:
        return storable(ast.literal_eval(source))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def storable(value: object) -> Any:
    """A JSON value without lone surrogates or NULs, which escapes can spell and no store accepts."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return json.loads(re.sub(r"(\\\\)|\\u0000", lambda found: found[1] or "", text))
