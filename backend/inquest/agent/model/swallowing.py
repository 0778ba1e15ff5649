"""Recognises a patch that hides the logged error instead of curing it."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Iterator

from inquest.agent.model.edits import ChangedFile, syntax_fault

_REPORTING_CALL = re.compile(r"print|(?:.*\.)?(?:debug|info|warn|warning|error|exception|critical|log|print_exc)")
_EMPTY_CONSTRUCTORS = {"dict", "list", "set", "tuple", "str"}
_IDLE_CATCH = re.compile(
    r"\bcatch\s*(?:\([^)]*\))?\s*\{\s*(?:(?://[^\n]*\n|(?:console|log|logger)\.\w+\([^\n]*\);?)\s*)?"
    r"(?:(?:return(?: (?:null|undefined|false|0|\[\]|\{\}))?|continue);?\s*)?\}"
)


def swallows(file: ChangedFile, error_type: str | None, last_good: str | None) -> bool:
    """Whether the file gains a handler that catches the error and does nothing about it.

    A handler that the file had when it last worked is being restored, which is a cure.
    """
    known = _idle_handlers(file.path, file.before or "", error_type)
    known |= _idle_handlers(file.path, last_good or "", error_type)
    return bool(_idle_handlers(file.path, file.after, error_type) - known)


def _idle_handlers(path: str, source: str, error_type: str | None) -> Counter[str]:
    if not path.endswith(".py") or syntax_fault(source):
        return Counter("catch" for _ in _IDLE_CATCH.finditer(source))
    nodes = ast.walk(ast.parse(source.removeprefix("\ufeff")))
    covering = _names_that_cover(error_type)
    return Counter(name for node in nodes for name in _silenced_by(node) if name in covering)


def _silenced_by(node: ast.AST) -> Iterator[str]:
    caught: list[ast.expr] = []
    if isinstance(node, ast.ExceptHandler) and all(map(_is_idle, node.body)):
        caught = node.type.elts if isinstance(node.type, ast.Tuple) else [node.type or ast.Name("BaseException")]
    elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("suppress"):
        caught = node.args
    return (ast.unparse(name).rpartition(".")[2] for name in caught)


def _names_that_cover(error_type: str | None) -> set[str]:
    name = (error_type or "Exception").rpartition(".")[2]
    ancestors = getattr(getattr(builtins, name, None), "__mro__", Exception.__mro__)
    return {name, *(ancestor.__name__ for ancestor in ancestors)}


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Continue() | ast.Break():
            return True
        case ast.Expr(value=ast.Call(func=function)):
            return bool(_REPORTING_CALL.fullmatch(ast.unparse(function)))
        case ast.Return(value=value) | ast.Assign(value=value) | ast.Expr(value=value):
            return value is None or _is_placeholder(value)
        case _:
            return False


def _is_placeholder(value: ast.expr) -> bool:
    """A value that depends on nothing, such as None, 0 or an empty list."""
    return all(node.id in _EMPTY_CONSTRUCTORS for node in ast.walk(value) if isinstance(node, ast.Name))
