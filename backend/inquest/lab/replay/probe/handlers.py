"""Guesses a request's body from the keys that its handler reads."""

import ast
import contextlib
import inspect
import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_CALL_DEPTH = 3
_BODY_READER = re.compile(r"get_json\(|request\.(?:json|data|body|form|POST)\b")
_BY_NAME = (
    (r"e?mail", "ada@example.com"),
    (r"currency", "USD"),
    (r"country", "US"),
    (r"url", "https://example.com/"),
    (r"(?:^|_)(?:date|day|on)$", "2030-01-15"),
    (r"_at$|time$|^start|^end", "2030-01-15T10:00:00+00:00"),
    (r"(?:^|_)id$", 1),
    (r"amount|price|total|cents|balance|weight|stock|capacity", 100),
    (r"qty|quantity|count|number|num_|size|days|nights|seats|age$|limit|percent", 2),
    (r"^(?:is|has)_", True),
)


def guess(name: str, kind: str = "") -> Any:
    """A plausible value for a field, from its name and its JSON type."""
    value = next((value for pattern, value in _BY_NAME if re.search(pattern, name.lower())), "example")
    if kind in ("integer", "number"):
        return value if type(value) is int else 2
    return True if kind == "boolean" else str(value) if kind == "string" else value


def body_read_by(handler: Any) -> Any:
    body = _Shape()
    _Reading(handler, body, {}, 0).visit(ast.parse(own_source(handler)))
    return body.example("") if body.parts else None


def own_source(thing: Any) -> str:
    """The source of a function, class or module of the project. Empty for a library's."""
    with contextlib.suppress(OSError, TypeError):
        if (inspect.getsourcefile(thing) or "").startswith(str(Path.cwd())):
            return textwrap.dedent(inspect.getsource(thing))
    return ""


@dataclass
class _Shape:
    parts: dict[str, "_Shape"] = field(default_factory=dict)
    is_list: bool = False
    default: Any = None

    def example(self, name: str) -> Any:
        value = {key: part.example(key) for key, part in self.parts.items()} or self.default or guess(name)
        return [value] if self.is_list else value


class _Reading(ast.NodeVisitor):
    """Follows the body through one function's variables, loops and calls."""

    def __init__(self, function: Any, body: _Shape, holders: dict[str, _Shape], depth: int) -> None:
        self._function, self._body, self._holders, self._depth = function, body, holders, depth

    def visit(self, node: ast.AST) -> None:
        for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
            if isinstance(loop.target, ast.Name) and (items := self._shape_of(loop.iter)):
                items.is_list, self._holders[loop.target.id] = True, items
        if isinstance(node, ast.Assign) and (held := self._shape_of(node.value)):
            self._holders[ast.unparse(node.targets[0])] = held
        if isinstance(node, ast.Subscript | ast.Call):
            self._shape_of(node)
        if isinstance(node, ast.Call) and self._depth < MAX_CALL_DEPTH:
            self._follow(node)
        self.generic_visit(node)

    def _shape_of(self, node: ast.AST) -> _Shape | None:
        match node:
            case ast.Name(id=name):
                return self._holders.get(name)
            case ast.BoolOp(values=[first, *_]):
                return self._shape_of(first)
            case ast.Subscript(value=owner, slice=ast.Constant(value=str(key))):
                return self._part(owner, key, [])
            case ast.Call(
                func=ast.Attribute(value=owner, attr="get" | "pop"), args=[ast.Constant(value=str(key)), *rest]
            ):
                return self._part(owner, key, rest)
        return self._body if _BODY_READER.search(ast.unparse(node)) else None

    def _part(self, owner: ast.AST, key: str, defaults: list[ast.expr]) -> _Shape | None:
        outer = self._shape_of(owner)
        default = next((each.value for each in defaults if isinstance(each, ast.Constant)), None)
        return outer and outer.parts.setdefault(key, _Shape(default=default))

    def _follow(self, call: ast.Call) -> None:
        shapes = [self._shape_of(each) for each in call.args]
        callee: Any = inspect.getmodule(self._function)
        for name in ast.unparse(call.func).split("."):
            callee = inspect.getattr_static(callee, name, None)
        if inspect.isfunction(callee) and (source := own_source(callee)):
            holders = {
                name: shape for name, shape in zip(inspect.signature(callee).parameters, shapes, strict=False) if shape
            }
            _Reading(callee, self._body, holders, self._depth + 1).visit(ast.parse(source))
