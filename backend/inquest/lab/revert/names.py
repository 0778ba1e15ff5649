"""Reads Python without running it, to spare the sandbox a partial revert that cannot work."""

import ast
import builtins
import re
import symtable
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
_ELSEWHERE_BUILT_IN = ("unicode", "basestring", "long", "xrange", "unichr", "raw_input", "WindowsError")
_ALWAYS_DEFINED = {*dir(builtins), *_ELSEWHERE_BUILT_IN, "__file__", "__path__", "__class__", "__annotations__"}


def parses(source: str) -> bool:
    return _globals(source) is not None


def is_sound(path: str, today: str | None, changed: str | None) -> bool:
    """Whether a changed file still parses, and uses no name that lost its definition, even off the tested path."""
    return lost_names(path, today, changed) == frozenset()


def lost_names(path: str, today: str | None, changed: str | None) -> frozenset[str] | None:
    """The names that only the changed file uses without defining them. None if it no longer parses."""
    if not path.endswith(".py") or changed is None or today is None or (known := _globals(today)) is None:
        return frozenset()
    if (found := _globals(changed)) is None:
        return None
    return frozenset() if "import *" in changed else found.undefined - known.undefined


def defined_names(source: str) -> frozenset[str]:
    """What top-level code defines; nothing for a fragment."""
    found = _globals(source)
    return found.defined if found else frozenset()


class _Globals(NamedTuple):
    defined: frozenset[str]
    undefined: frozenset[str]


@lru_cache(maxsize=256)
def _globals(source: str) -> _Globals | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = symtable.symtable(source.removeprefix("\ufeff"), "<revert>", "exec")
    except (SyntaxError, ValueError):
        return None
    defined, used = set(), set()
    for table in _scopes(module):
        for symbol in table.get_symbols():
            if table is module or symbol.is_global():
                if symbol.is_assigned() or symbol.is_imported():
                    defined.add(symbol.get_name())
                elif symbol.is_referenced():
                    used.add(symbol.get_name())
    return _Globals(frozenset(defined), frozenset(used - defined - _ALWAYS_DEFINED))


def unused_names(source: str) -> set[str]:
    """What a module imports or defines at its top and never mentions again."""
    module = parsed(source)
    mentions = Counter(re.findall(r"\w+", re.sub(r"(?m)^from \S+ import", "", source)))
    return {name for each in (module.body if module else []) for name in bound_by(each) if mentions[name] == 1}


def names_dropped(old: str, new: str) -> set[str]:
    """The names that go, if replacing these top-level lines does nothing but drop imports and definitions."""
    before, after = parsed(old), parsed(new)
    if before is None or after is None or not all(map(bound_by, before.body)):
        return set()
    if not all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in after.body):
        return set()
    had, has = ({name for statement in module.body for name in bound_by(statement)} for module in (before, after))
    return had - has if has <= had else set()


def import_without(source: str, known: frozenset[str]) -> str | None:
    """A `from` import less the known names, if it has both those and others."""
    match parsed(source):
        case ast.Module(body=[ast.ImportFrom() as statement]):
            wanted = [alias for alias in statement.names if (alias.asname or alias.name) not in known]
            if 0 < len(wanted) < len(statement.names):
                statement.names = wanted
                return ast.unparse(statement) + source[len(source.rstrip("\r\n")) :]
    return None


def parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError):
        return None


def first_line(statement: ast.stmt) -> int:
    """Counted from 0, decorators included."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ()))) - 1


def bound_by(statement: ast.stmt) -> list[str]:
    """The names of a statement that does nothing but bind them."""
    match statement:
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return [(alias.asname or alias.name).partition(".")[0] for alias in names]
        case (
            ast.FunctionDef(name=name, decorator_list=[])
            | ast.ClassDef(name=name, decorator_list=[])
            | ast.Assign(targets=[ast.Name(id=name)])
        ):
            return [name]
    return []


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)
