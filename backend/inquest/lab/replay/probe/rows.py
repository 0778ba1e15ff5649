"""Gives a script the rows that production may have and the tests lack: one with a null, none at all, or many."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

from .clues import Lead, words_of
from .literals import Code, call, joined
from .nearness import ELSEWHERE, IN_THE_FUNCTION, distance
from .payloads import is_about_null
from .project import CONNECTION_NAMES, fixture_names, product_modules
from .script import Script
from .source import block, with_imports_first
from .tables import Column, Table, tables

MAX_COLUMNS = 2
MAX_PARENTS = 2
_IMPORTS = ["import datetime as dt", "from django.contrib.auth import get_user_model"]


def with_other_rows(script: Script, lead: Lead) -> Iterator[Script]:
    def remoteness(table: Table) -> tuple[bool, int]:
        return not words_of(table.name) & words_of(script.subject), distance(table.name, lead)

    ranked = sorted(tables(), key=remoteness)
    nullable = [(table, column) for table in ranked for column in table.columns if column.is_nullable]
    nullable.sort(key=lambda each: distance(each[1].name, lead))
    # A row that is made for a request has the id that the request names.
    named = re.search(r"/(\d{1,9})[/?\"]", "".join(script.action))
    key = {"id": int(named[1])} if named else {}
    for table, column in nullable[:MAX_COLUMNS] if is_about_null(lead) else ():
        if distance(column.name, lead) <= IN_THE_FUNCTION:
            manner = f"when {table.name}.{column.name} is null"
            yield from _after(script, table, _nulling(table, column), manner)
            yield from _after(script, table, _inserting(table, {**key, column.name: None}), manner)
    for table in (table for table in ranked[:1] if remoteness(table) != (True, ELSEWHERE)):
        rows = f"{table.name}.objects.all()" if table.is_django else f"session.query({table.name})"
        yield from _after(script, table, f"{rows}.delete()", f"when there is no {table.name}")
        yield from _after(script, table, _inserting(table, key), "")


def with_many_rows(script: Script, count: int) -> Iterator[Script]:
    for table in [table for table in tables() if words_of(table.name) & words_of(script.subject)][:1]:
        loop = block(f"for number in range({count}):", [_inserting(table, {}, is_numbered=True)])
        yield from _after(script, table, loop, f"with {count} rows of {table.name}")


def _nulling(table: Table, column: Column) -> str:
    if table.is_django:
        return f"{table.name}.objects.update({column.name}=None)"
    return f'session.query({table.name}).update({{"{column.name}": None}})'


def _inserting(table: Table, given: dict[str, Any], is_numbered: bool = False, depth: int = 0) -> str:
    def text(value: str) -> str | Code:
        return joined([Code("number"), value]) if is_numbered else value

    def value_of(column: Column) -> Any:
        parent = next((each for each in tables() if each.name == column.target), None)
        if not column.target:
            return text(value) if isinstance(value := column.example(), str) else value
        if parent is None:
            return Code(call("get_user_model().objects.create", [], {"username": text(column.name)}))
        return Code(_inserting(parent, {}, is_numbered, depth + 1)) if depth < MAX_PARENTS else None

    values = {column.name: value_of(column) for column in table.columns if not column.fills_itself} | given
    if table.is_django:
        return call(f"{table.name}.objects.create", [], values)
    return f"session.add({call(table.name, [], values)})"


def _after(script: Script, table: Table, change: str, manner: str) -> Iterator[Script]:
    """The script with the change at the end of its set-up, if a test can reach the database."""
    imports = [f"from {each.module} import {each.name}" for each in tables() if re.search(rf"\b{each.name}\b", change)]
    reached = ([], [], [change]) if table.is_django else _in_a_session(script, change)
    if reached is None:
        return
    imports, fixtures, statements = [*imports, *reached[0]], [*script.stage.fixtures, *reached[1]], reached[2]
    if "monkeypatch.setenv" in "".join([*script.stage.support, *script.setup]):
        # The project must not be imported before its database is pointed elsewhere.
        imports, statements = [], [*imports, *statements]
    support = with_imports_first(script.stage.support, [*_IMPORTS, *imports])
    yield dataclasses.replace(
        script,
        stage=dataclasses.replace(script.stage, support=support, fixtures=fixtures),
        setup=[*script.setup, *statements],
        manner=manner,
        is_invented=True,
    )


def _in_a_session(script: Script, change: str) -> tuple[list[str], list[str], list[str]] | None:
    """The imports, fixtures and statements that commit a change through SQLAlchemy."""

    def through(session: str) -> list[str]:
        return [re.sub(r"\bsession(?=\.(?:add|query)\()", session, change), f"{session}.commit()"]

    def defined(maker: str) -> list[tuple[str, list[str]]]:
        pattern = rf"(?m)^(\w+) = (?:scoped_session\()?{maker}\("
        return [(name, []) for name in re.findall(pattern, "\n".join(script.stage.support))] + [
            (name, [f"from {module.name} import {name}"])
            for module in product_modules()
            for name in re.findall(pattern, module.text)
        ]

    for name, imports in defined("SQLAlchemy"):
        client = re.search(r"response = ([\w.]+)\.\w+\(", "".join(script.action))
        lines = through(f"{name}.session")
        return imports, [], [block(f"with {client[1]}.application.app_context():", lines)] if client else lines
    for name in [*script.stage.fixtures, *fixture_names(script.stage.folder)]:
        if name in CONNECTION_NAMES and not script.stage.is_test_case:
            return [], [name], through(name)
    for name, imports in defined("sessionmaker"):
        return imports, [], [block(f"with {name}() as session:", through("session"))]
    return None
