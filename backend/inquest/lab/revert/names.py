"""Reads Python without running it, to spare the sandbox a partial revert that cannot work."""

import ast
import builtins
import re
import symtable
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

_ALWAYS_DEFINED = {*dir(builtins), "__file__", "__path__", "__class__", "__annotations__"}


def parses(source: str) -> bool:
    return undefined_names(source) is not None


def is_sound(path: str, today: str | None, changed: str | None) -> bool:
    """Whether a changed file still parses, and uses no name that lost its definition, even off the tested path."""
    if not path.endswith(".py") or changed is None or today is None or (known := undefined_names(today)) is None:
        return True
    missing = undefined_names(changed)
    return missing is not None and (missing <= known or "import *" in changed)


@lru_cache(maxsize=64)
def undefined_names(source: str) -> frozenset[str] | None:
    """None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = symtable.symtable(source.removeprefix("\ufeff"), "<revert>", "exec")
    except (SyntaxError, ValueError):
        return None
    defined, used = set(_ALWAYS_DEFINED), set()
    for table in _scopes(module):
        for symbol in table.get_symbols():
            if table is module or symbol.is_global():
                if symbol.is_assigned() or symbol.is_imported():
                    defined.add(symbol.get_name())
                elif symbol.is_referenced():
                    used.add(symbol.get_name())
    return frozenset(used - defined)


def unused_names(source: str) -> set[str]:
    """What a module imports or defines at its top and never mentions again."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
    except (SyntaxError, ValueError):
        return set()
    mentions = Counter(re.findall(r"\w+", re.sub(r"(?m)^from \S+ import", "", source)))
    return {name for statement in body for name in _bound(statement) if mentions[name] == 1}


def _bound(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return [(alias.asname or alias.name).partition(".")[0] for alias in names]
        case ast.FunctionDef(name=name, decorator_list=[]) | ast.Assign(targets=[ast.Name(id=name)]):
            return [name]
    return []


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)
