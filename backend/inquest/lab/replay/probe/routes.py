"""Guesses a request for each of a live app's routes, from its schema or from what its handler reads."""

import ast
import contextlib
import importlib
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import recorder
from .clues import Request
from .script import Exchange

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
    (r"qty|quantity|count|number|num_|size|days|nights|seats|age|limit|percent", 2),
    (r"^(?:is|has)_", True),
)


def describe(client: Any) -> None:
    """Add the guesses to the recorded exchanges, where the search finds them."""
    app = getattr(client, "application", None) or getattr(client, "app", None)
    if "django.urls" in sys.modules and app is None:
        flavour, requests = (
            "django",
            list(_django(importlib.import_module("django.urls").get_resolver().url_patterns, "/")),
        )
    elif hasattr(app, "url_map"):
        flavour, requests = "flask", list(_flask(app))
    else:
        flavour, requests = "httpx", list(_openapi(app.openapi())) if hasattr(app, "openapi") else []  # type: ignore[union-attr]
    signed = [Request("", "", headers=headers) for headers in _credentials(getattr(app, "config", {}))]
    recorder.exchanges.extend(Exchange(request, flavour=flavour) for request in [Request("", ""), *requests, *signed])


def _guess(name: str, kind: str = "") -> Any:
    value = next((value for pattern, value in _BY_NAME if re.search(pattern, name.lower())), "example")
    if kind in ("integer", "number"):
        return value if type(value) is int else 2
    return True if kind == "boolean" else str(value) if kind == "string" else value


def _route(method: str, route: str, body: Any, is_form: bool = False) -> Request:
    path = re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]*>|\{[^}]*\}", "1", route)
    return Request(method, re.sub(r"[\^$]|\\Z", "", path), body=body or None, is_form=is_form)


def _openapi(document: dict[str, Any]) -> Iterator[Request]:
    def example(schema: dict[str, Any], name: str, depth: int = 0) -> Any:
        if "$ref" in schema:
            schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        options = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
        given = [*schema.get("examples", []), schema.get("default"), schema.get("const"), *schema.get("enum", [])]
        known = next((value for value in given if value not in (None, [], {})), None)
        if known is not None or depth > 4:
            return known
        if options:
            return example(options[0], name, depth + 1)
        if schema.get("type") == "array":
            return [example(schema.get("items", {}), name, depth + 1)]
        if schema.get("type") == "object":
            return {key: example(part, key, depth + 1) for key, part in schema.get("properties", {}).items()}
        return _guess({"date": "date", "date-time": "time"}.get(schema.get("format", ""), name), schema.get("type", ""))

    for route, operations in document.get("paths", {}).items():
        for method, operation in operations.items():
            content = operation.get("requestBody", {}).get("content", {})
            kind, described = next(iter(content.items()), ("", {}))
            yield _route(method.upper(), route, example(described["schema"], "") if described else None, "form" in kind)


def _flask(app: Any) -> Iterator[Request]:
    for rule in app.url_map.iter_rules():
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield _from_handler(method, rule.rule, app.view_functions[rule.endpoint])


def _django(patterns: list[Any], prefix: str) -> Iterator[Request]:
    for entry in patterns:
        route = prefix + str(entry.pattern)
        if hasattr(entry, "url_patterns"):
            yield from _django(entry.url_patterns, route) if getattr(entry, "app_name", "") != "admin" else ()
        else:
            yield from (_from_handler(method, route, entry.callback) for method in ("GET", "POST", "PUT", "PATCH"))


def _from_handler(method: str, route: str, handler: Any) -> Request:
    view = getattr(handler, "cls", None) or getattr(handler, "view_class", None) or inspect.unwrap(handler)
    if method in ("GET", "DELETE"):
        return _route(method, route, None)
    with contextlib.suppress(Exception):
        fields = view.serializer_class().fields
        kinds = {
            "IntegerField": "integer",
            "BooleanField": "boolean",
            "DecimalField": "number",
            "PrimaryKeyRelatedField": "integer",
        }
        body = {name: _guess(name, kinds.get(type(f).__name__, "")) for name, f in fields.items() if not f.read_only}
        return _route(method, route, body)
    source = _source_of(view)
    body: dict[str, Any] = {}  # type: ignore[no-redef]
    _read_into(body, view, None)
    return _route(method, route, body, bool(re.search(r"request\.(?:form|POST)", source)))


def _source_of(function: Any) -> str:
    with contextlib.suppress(OSError, TypeError):
        if inspect.getsourcefile(function).startswith(str(Path.cwd())):  # type: ignore[union-attr]
            return textwrap.dedent(inspect.getsource(function))
    return ""


def _read_into(body: dict[str, Any], function: Any, parameter: int | None, depth: int = 0) -> None:
    """Fill in the keys that a function reads from the request's body, or from one of its parameters."""
    tree = ast.parse(_source_of(function))
    arguments = [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    holders = dict.fromkeys(arguments[parameter : parameter + 1], body) if parameter is not None else {}

    def holder_of(node: ast.AST) -> dict[str, Any] | None:
        if isinstance(node, ast.Name):
            return holders.get(node.id)
        owner, key = _lookup(node)
        if owner is None:
            return body if _BODY_READER.search(ast.unparse(node)) and not isinstance(node, ast.Name) else None
        outer = holder_of(owner)
        if outer is None:
            return None
        if not isinstance(outer.get(key), dict | list):
            outer[key] = {}
        return outer[key] if isinstance(outer[key], dict) else outer[key][0]

    for node in sorted(
        (n for n in ast.walk(tree) if hasattr(n, "lineno") or isinstance(n, ast.comprehension)), key=_order
    ):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            if (found := holder_of(node.value)) is not None:
                holders[node.targets[0].id] = found
        elif isinstance(node, ast.For | ast.comprehension) and isinstance(node.target, ast.Name):
            item = holder_of(node.iter)
            if item is not None:
                item[_IS_ITEM], holders[node.target.id] = True, item
        elif isinstance(node, ast.Subscript | ast.Call):
            holder_of(node)
            _follow(node, function, holder_of, depth)
    if not depth:
        body.update(_filled(body, ""))


_IS_ITEM = ""


def _follow(node: ast.expr, caller: Any, holder_of: Any, depth: int) -> None:
    for index, argument in enumerate(node.args) if isinstance(node, ast.Call) and depth < 3 else ():
        passed = holder_of(argument) if isinstance(argument, ast.Name) else None
        with contextlib.suppress(Exception):
            if passed is not None:
                callee = eval(ast.unparse(node.func), vars(inspect.getmodule(caller)))  # type: ignore[attr-defined]
                _read_into(passed, callee, index, depth + 1)


def _order(node: Any) -> tuple[int, int]:
    """In the order of the source, with a comprehension's loop before its element."""
    return (node.iter.lineno - 1, 0) if isinstance(node, ast.comprehension) else (node.lineno, 1)


def _lookup(node: ast.AST) -> tuple[ast.AST | None, str]:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
        return node.value, node.slice.value
    is_get = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in ("get", "pop")
    if is_get and node.args and isinstance(node.args[0], ast.Constant):  # type: ignore[attr-defined]
        return node.func.value, str(node.args[0].value)  # type: ignore[attr-defined]
    return None, ""


def _filled(shape: dict[str, Any], name: str) -> Any:
    keys = {key: _filled(part, key) for key, part in shape.items() if key != _IS_ITEM}
    value = keys if keys or not name else _guess(name)
    return [value] if _IS_ITEM in shape else value


def _credentials(config: Any) -> Iterator[dict[str, str]]:
    """The keys that the project accepts by default, under the headers that its code reads."""
    own = [
        m
        for m in list(sys.modules.values())
        if str(vars(m).get("__file__")).startswith(str(Path.cwd())) and __package__ not in m.__name__
    ]  # type: ignore[operator]
    scopes = [vars(module) for module in own]
    scopes += [
        config,
        *(vars(v) for scope in scopes for n, v in scope.items() if "setting" in n.lower() and hasattr(v, "__dict__")),
    ]
    keys = [
        key
        for scope in scopes
        for name, value in dict(scope).items()
        if re.search(r"(?i)api_?keys?$|tokens?$", name)
        and isinstance(value, str | dict | set | list | tuple | frozenset)
        for key in ([value] if isinstance(value, str) else sorted(map(str, value))[:1])
    ]
    text = "\n".join(_source_of(module) for module in own)
    headers = re.findall(r"(?i)\b(x[-_](?:\w+[-_])?(?:key|token))\b", text)
    for key in filter(None, dict.fromkeys(keys)):
        yield from ({name.replace("_", "-"): key} for name in dict.fromkeys(headers))
        yield from ({"Authorization": f"{scheme} {key}"} for scheme in ("Bearer", "Token") if scheme in text)
