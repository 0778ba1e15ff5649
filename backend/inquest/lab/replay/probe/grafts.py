"""Puts a logged input in place of the literal one in a test of the project."""

import ast
import contextlib
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .clues import Lead, Occurrence, is_id_key
from .donors import Donor
from .literals import WIDTH, Code, call, literal
from .payloads import overlaid, positions, variations, without_secrets
from .script import Script


@dataclass
class Site:
    """A literal input: a dictionary, a command line, or a call's arguments."""

    index: int
    node: ast.expr
    value: Any


def grafts(donor: Donor, lead: Lead, occurrence: Occurrence, subject: str) -> tuple[list[Script], list[Script]]:
    """Scripts with what was logged, and scripts with variations of it."""
    payloads = [*([occurrence.request.body] if occurrence.request else []), *occurrence.payloads]
    parts = [part for payload in payloads for part in (payload, *(item for _, item in positions(payload)))]
    wholes = [part for part in parts if isinstance(part, dict) and part]
    values = {key: item for whole in reversed(wholes) for key, item in whole.items()} | occurrence.values
    sites = sorted(_sites(donor), key=lambda site: (-_shared(site.value, values), -site.index))
    logged, varied = [], []
    for site in sites[:3]:
        options = [overlaid(site.value, values)]
        whole = max(wholes, key=lambda each: _likeness(site.value, each), default={})
        if isinstance(site.node, ast.Dict) and _likeness(site.value, whole) > 0:
            options.insert(0, _keeping_ids(without_secrets(whole, site.value), site.value))
        if isinstance(site.node, ast.List) and occurrence.argv:
            options = [occurrence.argv, occurrence.argv[1:]]
        logged += [_script(donor, site, each, subject, False) for each in options if each != site.value]
        varied += [_script(donor, site, each, subject, True) for each in variations(options[0], lead, occurrence)]
    return logged, varied


def unchanged(donor: Donor, subject: str) -> Script:
    """The test's own steps, with its assertions turned into observations."""
    steps = [index for index, statement in enumerate(donor.statements) if statement.subject is None]
    return _from(donor, [statement.source for statement in donor.statements], steps[-1] if steps else 0, subject, True)


def _sites(donor: Donor) -> Iterator[Site]:
    for index, statement in enumerate(donor.statements):
        with contextlib.suppress(SyntaxError):
            source = statement.subject or statement.source
            for node in ast.walk(ast.parse(source)):
                value = _value(node, source) if isinstance(node, ast.Dict | ast.List) else _arguments(node, source)
                is_command = isinstance(value, list) and all(isinstance(item, str) for item in value)
                if value and not isinstance(value, Code) and (isinstance(value, dict) or is_command):
                    yield Site(index, node, value)  # type: ignore[arg-type]


def _arguments(node: ast.AST, source: str) -> dict[Any, Any]:
    """A call's plain arguments, the positional ones under their index. A call with none is no site."""
    if not isinstance(node, ast.Call) or any(each.arg is None for each in node.keywords):
        return {}
    given: dict[Any, ast.expr] = dict(enumerate(node.args))
    given |= {each.arg: each.value for each in node.keywords}
    values = {
        key: _value(item, source) if isinstance(item, ast.Constant) else _code(item, source)
        for key, item in given.items()
    }
    is_route = any(isinstance(value, str) and value.startswith("/") for value in values.values())
    return values if not is_route and any(not isinstance(value, Code) for value in values.values()) else {}


def _value(node: ast.AST, source: str) -> Any:
    if isinstance(node, ast.Dict) and all(key is None or isinstance(key, ast.Constant) for key in node.keys):
        pairs = zip(node.keys, node.values, strict=True)
        return {ast.literal_eval(key) if key else _code(item, source): _value(item, source) for key, item in pairs}
    if isinstance(node, ast.List):
        return [_value(item, source) for item in node.elts]
    return node.value if isinstance(node, ast.Constant) else _code(node, source)


def _code(node: ast.AST, source: str) -> Code:
    text = ast.get_source_segment(source, node) or "\n"
    return Code(ast.unparse(node) if "\n" in text else text)


def _shared(value: Any, logged: dict[str, Any]) -> int:
    return sum(at[-1] in logged for at, _ in positions(value))


def _likeness(value: Any, whole: dict[str, Any]) -> float:
    return len(value.keys() & whole.keys()) / len(value.keys() | whole.keys()) if isinstance(value, dict) else 0


def _keeping_ids(logged: dict[str, Any], own: dict[Any, Any]) -> dict[Any, Any]:
    """Production's ids name nothing here, so the test's own stay."""
    merged = dict(logged)
    for key, value in own.items():
        if isinstance(value, dict) and isinstance(logged.get(key), dict):
            merged[key] = _keeping_ids(logged[key], value)
        elif logged.get(key) is not None and (
            is_id_key(str(key)) or (isinstance(value, Code) and "id" in value.source)
        ):
            merged[key] = value
    return merged


def _script(donor: Donor, site: Site, value: Any, subject: str, is_invented: bool) -> Script:
    statement = donor.statements[site.index]
    source, node = statement.subject or statement.source, site.node
    if isinstance(node, ast.Call):
        positional = [item for key, item in value.items() if isinstance(key, int)]
        keywords = {key: item for key, item in value.items() if isinstance(key, str) and key.isidentifier()}
        text = call(_code(node.func, source).source, positional, keywords)
    else:
        text = literal(value, WIDTH - 4 - node.col_offset)
    lines = source.encode().split(b"\n")
    start, end = lines[node.lineno - 1], lines[(node.end_lineno or node.lineno) - 1]
    margin = " " * (len(start) - len(start.lstrip()))
    middle = start[: node.col_offset] + textwrap.indent(text, margin).lstrip().encode() + end[node.end_col_offset :]
    changed = b"\n".join([*lines[: node.lineno - 1], middle, *lines[node.end_lineno :]]).decode()
    sources = [each.source for each in donor.statements]
    sources[site.index] = changed
    return _from(donor, sources, site.index, subject, is_invented)


def _from(donor: Donor, sources: list[str], start: int, subject: str, is_invented: bool) -> Script:
    setup = [source for source, s in zip(sources[:start], donor.statements, strict=False) if s.subject is None]
    action: list[str] = []
    watched: list[str] = []
    for index, statement in list(enumerate(donor.statements))[start:]:
        is_grafted = sources[index] != statement.source
        if statement.subject is None:
            action.append(sources[index])
        elif is_grafted or _acts(statement.subject):
            name = f"result_{len(watched) + 1}" if "result" in donor.text or watched else "result"
            action.append(f"{name} = {sources[index] if is_grafted else statement.subject}")
            watched.append(name)
        else:
            watched.append(statement.subject)
    return Script(donor.stage, setup, action, watched, subject, f"as {donor.id} does", is_invented=is_invented)


def _acts(expression: str) -> bool:
    """Whether evaluating it does more than read a value."""
    return bool(set(re.findall(r"(\w+)\(", expression)) - {"len", "str", "json", "get_json", "sorted", "set", "list"})
