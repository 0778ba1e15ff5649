"""Chooses the arguments of a call: from the logs, from fixtures, or by building the project's own objects."""

import ast
import re
from dataclasses import dataclass, field
from typing import Any

from .clues import words_of
from .handlers import guess
from .literals import Code, call, literal
from .project import CONNECTION_NAMES, Function, class_having, class_named, fixture_names, product_modules
from .reprs import MISSING, imports_for

_PAYLOAD = words_of("payload job task message msg event body data record row item request params order entry line raw")
_PLAIN_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


@dataclass
class Draft:
    """One call, while its arguments are being chosen."""

    folder: str
    values: dict[str, Any]
    payload: Any
    argv: list[str]
    imports: list[str] = field(default_factory=list)
    fixtures: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    has_used_payload: bool = False
    is_guessed: bool = False

    def arguments(self, function: Function, depth: int = 0) -> dict[str, Any]:
        signature = function.args
        plain = [each for each in [*signature.posonlyargs, *signature.args] if each.arg not in ("self", "cls")]
        optional = {each.arg for each in plain[len(plain) - len(signature.defaults) :]} if signature.defaults else set()
        optional |= {a.arg for a, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if default}
        text = ast.unparse(function)
        chosen = {p.arg: self._argument(p, text, p.arg in optional, depth) for p in [*plain, *signature.kwonlyargs]}
        return {name: value for name, value in chosen.items() if value is not MISSING}

    def instance(self, name: str, depth: int, fields: Any = None) -> Any:
        """An object of one of the project's classes: from a fixture, or built from the logged fields."""
        fixture = self._fixture(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) if fields is None else None
        found = fixture or class_named(name)
        if not isinstance(found, tuple) or depth > 2:
            return found if isinstance(found, Code) else MISSING
        module, node = found
        self.imports.append(f"from {module.name} import {name}")
        known = (
            fields
            if isinstance(fields, dict)
            else {**self.values, **(self.payload if isinstance(self.payload, dict) else {})}
        )
        own = {key.removeprefix(f"{name.lower()}_"): value for key, value in self.values.items()}
        inner = Draft(self.folder, {**own, **known}, self.payload, [], self.imports, self.fixtures, self.setup)
        keywords = inner.arguments(_initialiser(node), depth + 1)
        self.is_guessed |= inner.is_guessed
        return Code(call(name, [], keywords))

    def _argument(self, parameter: ast.arg, function_text: str, is_optional: bool, depth: int) -> Any:
        name, annotation = parameter.arg, ast.unparse(parameter.annotation) if parameter.annotation else ""
        kind = next((word for word in re.findall(r"\w+", annotation) if class_named(word)), None)
        known = {**(self.payload if isinstance(self.payload, dict) and not depth else {}), **self.values}
        if name in known:
            return self._typed(known[name], annotation, kind, depth)
        if name in ("argv", "args") and self.argv and "Namespace" not in annotation:
            return self.argv
        if is_optional:
            return MISSING
        supplied = self._fixture(name) or (self._connection() if name in CONNECTION_NAMES else None)
        if supplied:
            return supplied
        is_payload = self.payload is not None and not self.has_used_payload
        if is_payload and (
            words_of(name) & _PAYLOAD or re.match(r"dict|Mapping", annotation) or f"{name}[" in function_text
        ):
            self.has_used_payload = True
            is_text = annotation in ("str", "bytes") or f"loads({name}" in function_text
            return self._as_text(annotation) if is_text else self._typed(self.payload, annotation, kind, depth)
        if annotation in _PLAIN_TYPES:
            self.is_guessed = True
            return guess(name, _PLAIN_TYPES[annotation])
        kind = kind or class_having(set(re.findall(rf"\b{name}\.(\w+)", function_text)))
        built = self.instance(kind or name.title().replace("_", ""), depth)
        return self._stand_in() if built is MISSING else built

    def _typed(self, value: Any, annotation: str, kind: str | None, depth: int) -> Any:
        if isinstance(value, Code):
            self.imports += imports_for(value.source)
        elif kind and isinstance(value, dict):
            return self.instance(kind, depth, value)
        elif kind and isinstance(value, list):
            return [self._typed(item, "", kind, depth) for item in value]
        elif kind and value is not None:
            return self._typed(Code(f"{kind}({literal(value)})"), "", None, depth)
        elif value is not None and (parsed := re.match(r"(?:\w+\.)?(Decimal|datetime|date)\b", annotation)):
            maker = parsed[1] if parsed[1] == "Decimal" else f"{parsed[1]}.fromisoformat"
            return self._typed(Code(f"{maker}({literal(str(value))})"), "", None, depth)
        return str(value) if annotation == "str" and isinstance(value, int | float) else value

    def _as_text(self, annotation: str) -> Any:
        if isinstance(self.payload, str):
            return self.payload
        self.imports.append("import json")
        return Code(call("json.dumps", [self.payload], {}) + ".encode()" * (annotation == "bytes"))

    def _fixture(self, name: str) -> Code | None:
        available = fixture_names(self.folder)
        like = [f for f in available if f == name] + [
            f for f in available if {f, name} <= CONNECTION_NAMES or name in f.split("_") or f in name.split("_")
        ]
        self.fixtures += like[:1]
        return Code(like[0]) if like else None

    def _connection(self) -> Code | None:
        """A connection to an empty database, opened as the project opens one."""
        for module in product_modules():
            for node in module.tree.body if "connect(" in module.text else ():
                if isinstance(node, ast.FunctionDef) and "sqlite3.connect(" in ast.unparse(node):
                    self.imports.append(f"from {module.name} import {node.name}")
                    makers = [
                        n.name
                        for n in module.tree.body
                        if isinstance(n, ast.FunctionDef)
                        and len(n.args.args) == 1
                        and n is not node
                        and re.search(r"executescript|CREATE TABLE", ast.unparse(n))
                    ]
                    self.imports += [f"from {module.name} import {maker}" for maker in makers[:1]]
                    opened = call(node.name, [":memory:"] * bool(node.args.args), {})
                    self.setup += [f"connection = {opened}", *(f"{maker}(connection)" for maker in makers[:1])]
                    return Code("connection")
        return None

    def _stand_in(self) -> Code:
        self.imports.append("from unittest import mock")
        self.is_guessed = True
        return Code("mock.MagicMock()")


def _initialiser(owner: ast.ClassDef) -> Function:
    """Its `__init__`, or the one that its fields imply."""
    written = [node for node in owner.body if isinstance(node, Function) and node.name == "__init__"]
    fields = [node for node in owner.body if isinstance(node, ast.AnnAssign)]
    parameters = [f"{ast.unparse(f.target)}: {ast.unparse(f.annotation)}{'=None' * bool(f.value)}" for f in fields]
    implied: Any = ast.parse(f"def __init__({', '.join(['self', *['*'] * bool(fields), *parameters])}): pass").body[0]
    return written[0] if written else implied
