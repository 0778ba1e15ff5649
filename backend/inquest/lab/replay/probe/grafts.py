"""Puts a logged input in place of the literal one in a test of the project."""

import ast
import contextlib
import dataclasses
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .clues import Lead, Occurrence, is_id_key
from .donors import Donor, Statement
from .literals import WIDTH, Code, call, literal
from .nearness import ELSEWHERE, distance
from .payloads import overlaid, positions, variations, without_secrets
from .project import functions, parameters_of
from .script import Script


@dataclass
class Site:
    """A literal input: a dictionary, a command line, or a call's arguments."""

    index: int
    node: ast.expr
    value: Any


def grafts(donor: Donor, lead: Lead, occurrence: Occurrence, subject: str) -> tuple[list[Script], list[Script]]:
    """Scripts with what was logged, and for the first occurrence, scripts with variations of it."""
    payloads = [*([occurrence.request.body] if occurrence.request else []), *occurrence.payloads]
    parts = [part for payload in payloads for part in (payload, *(item for _, item in positions(payload)))]
    wholes = [part for part in parts if isinstance(part, dict) and part]
    values = {key: item for whole in reversed(wholes) for key, item in whole.items()} | occurrence.values
    sites = sorted(_sites(donor), key=lambda site: (-_shared(site.value, values), _nearest(site, lead), -site.index))
    logged, varied = [], []
    for site in sites[:3]:
        options = [overlaid(site.value, values)]
        whole = max(wholes, key=lambda each: _likeness(site.value, each), default={})
        if isinstance(site.node, ast.Dict) and _likeness(site.value, whole) > 0:
            options.insert(0, _keeping_ids(without_secrets(whole, site.value), site.value))
        if isinstance(site.node, ast.Call) and whole and whole.keys() <= set(_parameters(site.node)):
            options.insert(0, {**site.value, **_keeping_ids(without_secrets(whole, site.value), site.value)})
        if isinstance(site.node, ast.List) and occurrence.argv:
            options = [occurrence.argv, occurrence.argv[1:]]
        logged += [_script(donor, site, each, subject, False) for each in options if each != site.value]
        varied += (
            []
            if occurrence is not lead.occurrences[0]
            else [_script(donor, site, each, subject, True) for each in variations(options[0], lead, occurrence)]
        )
    return logged, varied


def unchanged(donor: Donor, subject: str) -> Script:
    """The test's own steps, with its assertions turned into observations."""
    steps = [i for i, each in enumerate(donor.statements) if each.subject is None and "aises" not in each.source]
    return dataclasses.replace(_from(donor, steps[-1] if steps else 0, None, subject), is_invented=True)


def _sites(donor: Donor) -> Iterator[Site]:
    for index, statement in enumerate(donor.statements):
        with contextlib.suppress(SyntaxError):
            source = statement.subject or statement.source
            source = "" if re.match(r"with .*[Rr]aises", source) else source
            for node in ast.walk(ast.parse(source)):
                value = _value(node, source) if isinstance(node, ast.Dict | ast.List) else _arguments(node, source)
                is_command = isinstance(value, list) and all(isinstance(item, str) for item in value)
                if value and not isinstance(value, Code) and (isinstance(value, dict) or is_command):
                    yield Site(index, node, value)  # type: ignore[arg-type]


def _arguments(node: ast.AST, source: str) -> dict[Any, Any]:
    """A call's plain arguments, the positional ones under their name or index. A call with none is no site."""
    if not isinstance(node, ast.Call) or any(each.arg is None for each in node.keywords):
        return {}
    given: dict[Any, ast.expr] = dict(zip(_positional_names(node), node.args, strict=False))
    given |= {each.arg: each.value for each in node.keywords}
    values = {
        key: _value(item, source) if isinstance(item, ast.Constant | ast.List) else _code(item, source)
        for key, item in given.items()
    }
    is_route = any(isinstance(value, str) and value.startswith("/") for value in values.values())
    return values if not is_route and any(not isinstance(value, Code) for value in values.values()) else {}


def _parameters(node: ast.Call) -> list[str]:
    """Those of the product's function that it calls."""
    called = re.sub(r"\.(?:run|delay)$", "", ast.unparse(node.func)).rpartition(".")[2]
    return next((parameters_of(function) for _, function in functions() if function.name == called), [])


def _positional_names(node: ast.Call) -> list[Any]:
    names = _parameters(node)
    return [*names, *range(len(names), len(node.args))][: len(node.args)]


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


def _nearest(site: Site, lead: Lead) -> int:
    return min((distance(at[-1], lead) for at, _ in positions(site.value)), default=ELSEWHERE)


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
        names = _positional_names(node)
        positional = [value.get(name) for name in names]
        keywords = {key: item for key, item in value.items() if key not in names and str(key).isidentifier()}
        text = call(_code(node.func, source).source, positional, keywords)
    else:
        text = literal(value, WIDTH - 4 - node.col_offset)
    lines = source.encode().split(b"\n")
    start, end = lines[node.lineno - 1], lines[(node.end_lineno or node.lineno) - 1]
    margin = " " * (len(start) - len(start.lstrip()))
    middle = start[: node.col_offset] + textwrap.indent(text, margin).lstrip().encode() + end[node.end_col_offset :]
    changed = b"\n".join([*lines[: node.lineno - 1], middle, *lines[node.end_lineno :]]).decode()
    script = _from(_renamed(donor, site, value), site.index, changed, subject)
    return dataclasses.replace(script, is_invented=is_invented)


def _renamed(donor: Donor, site: Site, value: Any) -> Donor:
    """Later statements look the result up under the keys that the test passed in."""
    new = dict(positions(value))
    keys = {
        f"[{literal(old)}]": f"[{literal(new[at])}]"
        for at, old in positions(site.value)
        if isinstance(old, str) and at in new
    }

    def renamed(text: str) -> str:
        return re.sub(r"""\[(["'])[^"']*\1\]""", lambda key: keys.get(key[0].replace("'", '"'), key[0]), text)

    later = [
        Statement(renamed(each.source), each.subject and renamed(each.subject))
        for each in donor.statements[site.index + 1 :]
    ]
    return dataclasses.replace(donor, statements=[*donor.statements[: site.index + 1], *later])


def _from(donor: Donor, start: int, first: str | None, subject: str) -> Script:
    """The action begins at `start`, with `first` in place of that statement. Assertions become things to watch."""
    setup = [each.source for each in donor.statements[:start] if each.subject is None]
    action: list[str] = []
    watched: list[str] = []
    for index, statement in list(enumerate(donor.statements))[start:]:
        source = (first if index == start else None) or statement.subject or statement.source
        if index > start and re.match(r"with .*[Rr]aises", source):
            break
        is_bare_call = index == start and not source.endswith(":") and isinstance(ast.parse(source).body[0], ast.Expr)
        is_last_step = all(each.subject for each in donor.statements[index + 1 :])
        if (is_bare_call and (is_last_step or statement.subject)) or (statement.subject and _acts(source)):
            count = sum(line.startswith("result") for line in action)
            watched.append(f"result_{count + 1}" if count or "result" in donor.text else "result")
            action.append(f"{watched[-1]} = {source}")
        else:
            (watched if statement.subject else action).append(source)
    return Script(donor.stage, setup, action, watched, subject)


def _acts(expression: str) -> bool:
    """Whether evaluating it does more than read a value."""
    return bool(set(re.findall(r"(\w+)\(", expression)) - {"len", "str", "json", "get_json", "sorted", "set", "list"})
