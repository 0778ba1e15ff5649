"""How the project's tests have changed since an older revision."""

import ast
import contextlib
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from inquest.lab.replay.code import Code
from inquest.lab.replay.probe.donors import Donor, Statement, donors_in
from inquest.lab.replay.probe.project import Module
from inquest.lab.replay.probe.script import Script

MAX_FILES = 40


class ChangedTests:
    def __init__(self, code: Code, older: str) -> None:
        self._code, self._older = code, older

    def added(self) -> list[Donor]:
        """Tests that are new, or that say something else than they did."""
        before = {tuple(map(_unformatted, donor.statements)) for donor in self._before}
        return [donor for donor in self._after if tuple(map(_unformatted, donor.statements)) not in before]

    def speak_of(self, subject: str) -> bool:
        """Whether a new test names this function, or the last part of this endpoint."""
        return any(name in donor.text for name in re.findall(r"\w+", subject)[-1:] for donor in self.added())

    def weakened(self) -> list[Donor]:
        """The earlier form of each test that was removed or skipped, or that no longer checks something as strictly.

        A test that now expects another value is not among them: someone decided that.
        """
        after = {donor.id: donor for donor in self._after}
        texts = {donor.text for donor in self._after if not donor.is_skipped}
        newcomers = [donor for donor in self._after if donor.id not in {each.id for each in self._before}]
        found = []
        for old in (donor for donor in self._before if donor.text not in texts and not donor.is_skipped):
            heirs = [after[old.id]] if old.id in after else [new for new in newcomers if new.file == old.file]
            if not any(set(_claims(old)) <= set(_claims(heir)) and not heir.is_skipped for heir in heirs):
                found.append(old)
        return found

    @cached_property
    def retracted(self) -> str:
        """The assertions that no longer stand."""
        before, after = (
            {_unformatted(each) for donor in donors for each in donor.statements if each.subject}
            for donors in (self._before, self._after)
        )
        return "\n".join(before - after)

    @cached_property
    def _paths(self) -> list[str]:
        paths = self._code.changed_since(self._older)
        own = [path for path in paths if path.startswith(self._code.prefix) and path.endswith(".py")]
        return [path for path in own if Module(Path(path), "").is_test][:MAX_FILES]

    @cached_property
    def _before(self) -> list[Donor]:
        return self._donors(self._older)

    @cached_property
    def _after(self) -> list[Donor]:
        return self._donors(self._code.revision)

    def _donors(self, revision: str) -> list[Donor]:
        modules = [
            Module(Path(path.removeprefix(self._code.prefix)), self._code.text(path, revision)) for path in self._paths
        ]
        return [donor for module in modules for donor in donors_in(module)]


def as_it_stands(donor: Donor) -> Script:
    return Script(donor.stage, [], [statement.source for statement in donor.statements], [], donor.name)


def _unformatted(statement: Statement) -> str:
    with contextlib.suppress(SyntaxError):
        return ast.unparse(ast.parse(statement.source))
    return statement.source


def _claims(donor: Donor) -> Iterator[tuple[str, ...]]:
    """What each assertion checks and how, without the value that it expects."""
    for statement in donor.statements:
        with contextlib.suppress(SyntaxError):
            tree = ast.parse(statement.source).body[0]
            if statement.subject:
                comparisons = [type(op).__name__ for node in ast.walk(tree) for op in getattr(node, "ops", [])]
                method = statement.source.partition("(")[0] if not isinstance(tree, ast.Assert) else ""
                yield _without_values(statement.subject), method, *comparisons[:1], str("approx" in statement.source)
            elif "raises" in statement.source.partition("\n")[0].lower():
                yield (statement.source.partition(")")[0].partition(",")[0],)


def _without_values(expression: str) -> str:
    """The last thing that an expression reads or calls, so that a change of its input is no change of claim."""
    node = ast.parse(expression, mode="eval").body
    if isinstance(node, ast.Subscript):
        return ast.unparse(node.slice)
    node = node.func if isinstance(node, ast.Call) and ast.unparse(node.func) != "len" else node
    return node.attr if isinstance(node, ast.Attribute) else ast.unparse(node)
