"""Calls a function of the traceback with what was logged: a job's payload, a command line, or local variables."""

import ast
import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .apps import schema_statements, scratch_database
from .clues import Lead, Occurrence, Place, words_of
from .handlers import guess
from .literals import Code, call, literal
from .payloads import variations, without_secrets
from .project import Module, fixture_names, product_modules
from .script import Script, Stage

Function = ast.FunctionDef | ast.AsyncFunctionDef
_CONNECTION = {"db", "conn", "con", "connection", "session", "database", "db_session"}
_PAYLOAD = words_of("payload job task message msg event body data record row item request params order entry line raw")
_PLAIN_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
_MISSING = object()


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
        return {name: value for name, value in chosen.items() if value is not _MISSING}

    def instance(self, name: str, depth: int, fields: Any = None) -> Any:
        """An object of one of the project's classes: from a fixture, or built from the logged fields."""
        fixture = self._fixture(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) if fields is None else None
        found = fixture or _class_named(name)
        if not isinstance(found, tuple) or depth > 2:
            return found if isinstance(found, Code) else _MISSING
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
        kind = next((word for word in re.findall(r"\w+", annotation) if _class_named(word)), None)
        known = {**(self.payload if isinstance(self.payload, dict) and not depth else {}), **self.values}
        if name in known:
            return self._typed(known[name], annotation, kind, depth)
        if name in ("argv", "args") and self.argv and "Namespace" not in annotation:
            return self.argv
        if is_optional:
            return _MISSING
        supplied = self._fixture(name) or (self._connection() if name in _CONNECTION else None)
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
        built = self.instance(kind or name.title().replace("_", ""), depth)
        return self._stand_in() if built is _MISSING else built

    def _typed(self, value: Any, annotation: str, kind: str | None, depth: int) -> Any:
        if isinstance(value, Code):
            self.imports += _imports_for(value.source)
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
            f for f in available if {f, name} <= _CONNECTION or name in f.split("_") or f in name.split("_")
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


def calls(lead: Lead, occurrence: Occurrence, folder: str) -> Iterator[tuple[list[Script], list[Script]]]:
    """For each function, outermost first: calls with what was logged, and with variations of it."""
    for place in lead.places:
        found = _definition(place)
        if found is None:
            continue
        values = {
            **occurrence.values,
            **{n: v for n, text in place.variables.items() if (v := _revived(text)) is not _MISSING},
        }
        payloads = [without_secrets(each, None) for each in [*occurrence.payloads[:3], occurrence.values or None]]
        commands = [occurrence.argv, occurrence.argv[1:]] if occurrence.argv else [[]]
        drafts = [Draft(folder, without_secrets(values, None), each, argv) for each in payloads for argv in commands]
        logged = [_script(*found, draft, False) for draft in drafts]
        varied = [
            _script(*found, Draft(folder, {}, each, []), True) for each in variations(payloads[0], lead, occurrence)
        ]
        yield [each for index, each in enumerate(logged) if each not in logged[:index]], varied


def _script(module: Module, owner: ast.ClassDef | None, function: Function, draft: Draft, is_invented: bool) -> Script:
    decorators = " ".join(map(ast.unparse, function.decorator_list))
    draft.imports.append(f"from {module.name} import {owner.name if owner else function.name}")
    if owner is not None and owner.name == "Command" and function.name == "handle":
        draft.imports[-1] = "from django.core.management import call_command"
        arguments = draft.argv[draft.argv.index(module.path.stem) + 1 :] if module.path.stem in draft.argv else []
        expression = call("call_command", [module.path.stem, *arguments], {})
    elif owner is None and (
        "command" in decorators or (draft.argv and function.name == "main" and not function.args.args)
    ):
        draft.imports += ["import sys", "from unittest import mock"]
        draft.setup.append(f'with mock.patch.object(sys, "argv", {literal([module.path.stem, *draft.argv])}):')
        expression = f"{function.name}({'standalone_mode=False' * ('click' in module.text)})"
    else:
        target = function.name
        if owner is not None:
            made = (
                Code(owner.name) if re.search("staticmethod|classmethod", decorators) else draft.instance(owner.name, 0)
            )
            target = f"{made.source}.{function.name}"
        keywords = draft.arguments(function)
        leading = [
            each.arg for each in [*function.args.posonlyargs, *function.args.args] if each.arg not in ("self", "cls")
        ]
        count = next((index for index, name in enumerate(leading) if name not in keywords), len(leading))
        positional = [keywords.pop(name) for name in leading[:count]]
        expression = target if "property" in decorators else call(target, positional, keywords)
    if isinstance(function, ast.AsyncFunctionDef):
        draft.imports.append("import asyncio")
        expression = f"asyncio.run({expression})"
    elif any(isinstance(node, ast.Yield) for node in ast.walk(function)):
        expression = f"list({expression})"
    return _staged(draft, expression, function.name, is_invented)


def _staged(draft: Draft, expression: str, subject: str, is_invented: bool) -> Script:
    stage, setup = Stage(draft.folder, draft.imports, draft.fixtures), draft.setup
    if (
        any("django" in module.text and module.path.name == "manage.py" for module in product_modules())
        and not draft.fixtures
    ):
        stage.support = [*draft.imports, "from django.test import TestCase"]
        stage.class_header = "class TestRegression(TestCase):"
    elif not draft.fixtures and (variables := scratch_database()):
        stage.support, stage.fixtures = [], ["monkeypatch", "tmp_path"]
        setup = [*variables, *dict.fromkeys([*draft.imports, *schema_statements()]), *setup]
    return Script(
        stage, setup, [f"result = {expression}"], ["result"], subject, is_invented=is_invented or draft.is_guessed
    )


def _definition(place: Place) -> tuple[Module, ast.ClassDef | None, Function] | None:
    for module in (each for each in product_modules() if each.path.as_posix() == place.path):
        owners: list[ast.ClassDef | None] = [
            None,
            *(node for node in module.tree.body if isinstance(node, ast.ClassDef)),
        ]
        for owner in owners:
            for node in (owner or module.tree).body:
                if (
                    isinstance(node, Function)
                    and node.name == place.function
                    and "while True" not in ast.unparse(node.body[-1])[:12]
                ):
                    return module, owner, node
    return None


def _class_named(name: str) -> tuple[Module, ast.ClassDef] | None:
    for module in product_modules():
        for node in module.tree.body if f"class {name}" in module.text else ():
            if isinstance(node, ast.ClassDef) and node.name == name:
                return module, node
    return None


def _initialiser(owner: ast.ClassDef) -> Function:
    """Its `__init__`, or the one that its fields imply."""
    written = [node for node in owner.body if isinstance(node, Function) and node.name == "__init__"]
    fields = [node for node in owner.body if isinstance(node, ast.AnnAssign)]
    parameters = [f"{ast.unparse(f.target)}: {ast.unparse(f.annotation)}{'=None' * bool(f.value)}" for f in fields]
    implied: Any = ast.parse(f"def __init__({', '.join(['self', *['*'] * bool(fields), *parameters])}): pass").body[0]
    return written[0] if written else implied


def _revived(value: Any) -> Any:
    """A local variable from its `repr`, as error trackers send it. Only literals and plain constructors are taken."""
    if isinstance(value, dict | list):
        items = {key: _revived(item) for key, item in (value.items() if isinstance(value, dict) else enumerate(value))}
        kept = {key: item for key, item in items.items() if item is not _MISSING}
        return kept if isinstance(value, dict) else list(kept.values())
    if not isinstance(value, str):
        return value
    if value.startswith("<") or value == "[Filtered]":
        return _MISSING
    with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return ast.literal_eval(value)
    with contextlib.suppress(ValueError):
        return json.loads(value)
    with contextlib.suppress(ValueError, SyntaxError, MemoryError, RecursionError):
        tree = ast.parse(re.sub(r"\bdatetime\.(?=date|time|UTC)", "", value), mode="eval").body
        if not isinstance(tree, ast.Name) and _is_plain(tree):
            return Code(ast.unparse(tree))
    return value


_VALUE_TYPES = {
    "Decimal": "decimal",
    "UUID": "uuid",
    **dict.fromkeys(("date", "datetime", "timedelta", "timezone"), "datetime"),
}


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
        or (isinstance(node, ast.Name) and (node.id in _VALUE_TYPES or _class_named(node.id)))
        or (isinstance(node, ast.Attribute) and ast.unparse(node) == "timezone.utc")
        for node in ast.walk(tree)
    )


def _imports_for(source: str) -> list[str]:
    names = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    homes = {name: found[0].name if (found := _class_named(name)) else _VALUE_TYPES.get(name) for name in sorted(names)}
    return [f"from {home} import {name}" for name, home in homes.items() if home]
