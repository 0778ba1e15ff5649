"""Guesses a request for each of a live app's routes, from its schema or from what its handler reads."""

import contextlib
import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from typing import Any

from . import recorder
from .clues import Request, is_credential
from .handlers import body_read_by, guess, own_source
from .project import header_names, product_modules
from .script import Exchange

_FIELD_KINDS = {"Integer": "integer", "Boolean": "boolean", "Decimal": "number", "PrimaryKeyRelated": "integer"}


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


def _route(method: str, route: str, body: Any, is_form: bool = False) -> Request:
    path = re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]*>|\{[^}]*\}", "{}", route)
    path = re.sub(r"[\^$]|\\Z", "", path)
    return Request(method, path.replace("{}", "1"), body=body or None, is_form=is_form, route=path)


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
        return guess({"date": "date", "date-time": "time"}.get(schema.get("format", ""), name), schema.get("type", ""))

    for route, operations in document.get("paths", {}).items():
        for method, operation in operations.items():
            content = operation.get("requestBody", {}).get("content", {})
            kind = next(iter(content), "")
            yield _route(
                method.upper(), route, example(content[kind].get("schema", {}), "") if kind else None, "form" in kind
            )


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
        writable = {name: field for name, field in view.serializer_class().fields.items() if not field.read_only}
        kinds = {
            name: _FIELD_KINDS.get(type(field).__name__.removesuffix("Field"), "") for name, field in writable.items()
        }
        return _route(method, route, {name: guess(name, kind) for name, kind in kinds.items()})
    return _route(method, route, body_read_by(view), bool(re.search(r"request\.(?:form|POST)", own_source(view))))


def _credentials(config: Any) -> Iterator[dict[str, str]]:
    """The keys that the project accepts by default, under the headers that its code reads."""
    own = [sys.modules[module.name] for module in product_modules() if module.name in sys.modules]
    scopes = [dict(config), *map(vars, own)]
    scopes += [
        getattr(scope[name], "__dict__", {}) for scope in scopes for name in ("settings", "config") if name in scope
    ]
    named = [
        value for scope in scopes for name, value in scope.items() if re.search(r"(?i)(?:api_?key|token)s?$", name)
    ]
    keys = [value for value in named if type(value) is str]
    keys += [min(map(str, value)) for value in named if type(value) in (dict, set, frozenset, list, tuple) and value]
    headers = [name for name in header_names() if is_credential(name)]
    schemes = [scheme for scheme in ("Bearer", "Token") if any(scheme in module.text for module in product_modules())]
    for key in filter(None, dict.fromkeys(keys)):
        yield from ({name: key} for name in headers)
        yield from ({"Authorization": f"{scheme} {key}"} for scheme in schemes)
