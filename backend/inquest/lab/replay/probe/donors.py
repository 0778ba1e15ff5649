"""The project's own tests, taken apart so that their set-up can carry a logged input."""

import ast
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .clues import words_of
from .project import Function, Module
from .script import Script, Stage


@dataclass
class Statement:
    source: str
    subject: str | None = None
    """For an assertion, the expression that it checks."""


@dataclass
class Donor:
    id: str
    stage: Stage
    statements: list[Statement]
    is_skipped: bool = False

    @property
    def file(self) -> str:
        return self.id.partition("::")[0]

    @property
    def name(self) -> str:
        return self.id.rpartition("::")[2]

    @property
    def text(self) -> str:
        return "\n".join(statement.source for statement in self.statements)

    @property
    def assertions(self) -> str:
        return "\n".join(statement.source for statement in self.statements if statement.subject)

    def closeness(self, wanted: set[str]) -> float:
        """How much of the wanted vocabulary it uses. Among equals, a shorter test is closer."""
        return len(wanted & words_of(self.text)) + len(wanted & words_of(self.id)) / 2 - len(self.statements) / 100

    def study(self) -> Script:
        """The whole test, with a mark before each statement for the recorder."""
        marked = [line for i, s in enumerate(self.statements) for line in (f"_watch.recorder.step = {i}", s.source)]
        return Script(self.stage, [], marked, [], self.id)


def donors_in(module: Module) -> Iterator[Donor]:
    body = [node for node in module.tree.body if not _is_docstring(node) and not _is_test(node) and not _is_main(node)]
    support = [module.source_of(node) for node in body]
    folder = module.path.parent.as_posix()
    for node in module.tree.body:
        if isinstance(node, Function) and _is_test(node):
            yield _donor(module, node, f"{module.path.as_posix()}::{node.name}", Stage(folder, support))
        elif isinstance(node, ast.ClassDef):
            members = [module.source_of(each) for each in node.body if not _is_test(each) and not _is_docstring(each)]
            bases = ", ".join(map(ast.unparse, node.bases))
            decorators = "".join(f"@{ast.unparse(each)}\n" for each in node.decorator_list)
            header = f"{decorators}class TestRegression{f'({bases})' if bases else ''}:"
            for test in node.body:
                if isinstance(test, Function) and _is_test(test):
                    stage = Stage(folder, support, class_header=header, members=members)
                    yield _donor(module, test, f"{module.path.as_posix()}::{node.name}::{test.name}", stage)


def _donor(module: Module, test: Function, test_id: str, stage: Stage) -> Donor:
    parameters: dict[str, str] = {}
    for decorator in test.decorator_list:
        text = ast.unparse(decorator)
        if isinstance(decorator, ast.Call) and "parametrize" in ast.unparse(decorator.func):
            parameters |= _first_parameters(decorator)
        elif "skip" not in text and "xfail" not in text:
            stage.decorators.append(f"@{ast.get_source_segment(module.text, decorator) or text}")
    stage.fixtures = [each.arg for each in test.args.args if each.arg != "self" and each.arg not in parameters]
    stage.is_async = isinstance(test, ast.AsyncFunctionDef)
    bound = [Statement(f"{name} = {value}") for name, value in parameters.items()]
    is_skipped = any(re.search("skip|xfail", ast.unparse(each)) for each in test.decorator_list)
    return Donor(test_id, stage, [*bound, *_statements(module, test.body)], is_skipped)


def _statements(module: Module, body: list[ast.stmt]) -> Iterator[Statement]:
    for node in body:
        if isinstance(node, ast.With | ast.AsyncWith) and node is _last_step(body) and not _is_expectation(node):
            yield Statement(ast.unparse(node).split("\n")[0])
            yield from _statements(module, node.body)
        elif not _is_docstring(node):
            subject = _subject(node)
            written = ast.get_source_segment(module.text, subject) if subject else None
            checked = written if written and "\n" not in written else ast.unparse(subject) if subject else None
            yield Statement(module.source_of(node), checked)


def _last_step(body: list[ast.stmt]) -> ast.stmt | None:
    return next((node for node in reversed(body) if _subject(node) is None), None)


def _subject(node: ast.stmt) -> ast.expr | None:
    match node:
        case ast.Assert(test=ast.Compare(left=ast.Constant(), comparators=[subject])):
            return subject
        case ast.Assert(test=ast.Compare(left=subject, ops=[ast.Eq() | ast.Is()])) | ast.Assert(test=subject):
            return subject
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=name), args=given)) if name.startswith(
            "assert"
        ):
            if ast.unparse(owner) != "self" and name.endswith("_with"):
                return ast.Attribute(ast.Attribute(owner, "call_args"), "args" if given else "kwargs")
            if ast.unparse(owner) != "self" or not given:
                return ast.Attribute(owner, "call_count")
            return next((each for each in given if not isinstance(each, ast.Constant)), given[0])
    return None


def _first_parameters(decorator: ast.Call) -> dict[str, str]:
    with contextlib.suppress(ValueError, IndexError, AttributeError):
        names = ast.literal_eval(decorator.args[0])
        names = [name.strip() for name in names.split(",")] if isinstance(names, str) else list(names)
        first = decorator.args[1].elts[0]  # type: ignore[attr-defined]
        values = first.args if isinstance(first, ast.Call) and "param" in ast.unparse(first.func) else None
        values = values or (first.elts if len(names) > 1 else [first])
        return dict(zip(names, map(ast.unparse, values), strict=False))
    return {}


def _is_expectation(node: ast.With | ast.AsyncWith) -> bool:
    return any(word in ast.unparse(node.items[0]) for word in ("raises", "warns", "assert"))


def _is_test(node: ast.stmt) -> bool:
    return isinstance(node, Function) and node.name.startswith("test")


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_main(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)
