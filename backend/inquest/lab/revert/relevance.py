"""Judges how likely each step is to matter, from where the reproduction failed and which lines it ran."""

import ast
import re
import textwrap
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from operator import attrgetter

from inquest.lab.results import Error, Frame, LinesRun
from inquest.lab.revert.names import Function, first_line, names_dropped, parsed
from inquest.lab.revert.steps import Edit, Pin, Step, WholeFile
from inquest.lab.trees import Trees, split_lines

_ASSIGNED = re.compile(r"(\w+)(?:: [^=\n]+)? = ")
_ALIASED = re.compile(r" = (\w+)\s*$", re.MULTILINE)
Levels = Sequence[Callable[[Step], Hashable]]


class _Reach(IntEnum):
    RAN = 0
    MAY_MATTER = 1
    IDLE = 2
    """It changes nothing on the reproduction's path, though another step may need it."""


class Relevance:
    def __init__(self, trees: Trees, today: str, error: Error | None, ran: LinesRun) -> None:
        """`ran` is empty if nothing could be traced."""
        self._lines = cache(lambda path: split_lines(trees.read(today, path) or ""))
        self._module = cache(lambda path: parsed("".join(self._lines(path))) if path.endswith(".py") else None)
        self._frames = list(reversed(error.frames if error else ()))
        self._ran = ran
        run = sorted(
            (when, line) for path in ran for n, when in ran[path].items() for line in self._lines(path)[n - 1 : n]
        )
        self._last_used = {word: when for when, line in run for word in _words([line])}
        self._last_called = {
            node.name: when
            for path in ran
            for node in ast.walk(self._module(path) or ast.Pass())
            if isinstance(node, Function) and (when := max(ran[path].get(number + 1, 0) for number in _span(node)))
        }
        self._reach = cache(self._judge)
        self._around = cache(self._statements_around)

    def ranked(self, steps: Sequence[Step]) -> list[Step]:
        return sorted(steps, key=self._unlikelihood)

    def may_matter(self, step: Step) -> bool:
        return self._reach(step) < _Reach.IDLE

    def is_inert(self, step: Step) -> bool:
        """Whether it changes only comments, layout, docstrings or a function's annotations."""
        if not isinstance(step, Edit):
            return False
        if all(re.match(r"\s*(?:#|//|$)", line) for line in (*step.old, *step.new)):
            return True
        if not (around := self._around(step)):
            return False
        lines, span = self._lines(step.path), _span(around[-1])
        edited = [*lines[span.start : step.start], *step.new, *lines[step.start + len(step.old) : span.stop]]
        behaviour = _behaviour("".join(lines[span.start : span.stop]))
        return behaviour is not None and behaviour == _behaviour("".join(edited))

    @property
    def levels(self) -> Levels:
        """Ways to group steps, the coarsest first."""
        return attrgetter("path"), self.definition, self.function

    def function(self, step: Step) -> Hashable:
        """The function, method or other statement that a step changes, or else the step itself."""
        return next(reversed(self._around(step)), step)

    def definition(self, step: Step) -> Hashable:
        """Like `function`, but a whole class counts as one."""
        return next(iter(self._around(step)), step)

    def _unlikelihood(self, step: Step) -> tuple[int, int, int, bool]:
        """What ran comes first; then what is on the traceback, innermost frame first; then what ran last."""
        frames = [frame for frame in self._frames if frame.path == step.path]
        if isinstance(step, Pin):
            folder = f"-packages/{step.package.replace('-', '_')}"
            frames = [frame for frame in self._frames if folder in frame.path.lower()]
        depths = [self._frames.index(frame) for frame in frames if self._is_at(step, frame)]
        return self._reach(step), min(depths, default=len(self._frames)), -self._last_run(step), not frames

    def _is_at(self, step: Step, frame: Frame) -> bool:
        if not isinstance(step, Edit):
            return False
        match self._around(step):
            case [*_, ast.FunctionDef() | ast.AsyncFunctionDef() as function]:
                return frame.line - 1 in _span(function)
        return frame.function in _words(step.old)

    def _judge(self, step: Step) -> _Reach:
        if not isinstance(step, Edit):
            return _Reach.IDLE if isinstance(step, WholeFile) and step.path.endswith(".py") else _Reach.MAY_MATTER
        around, ran = self._around(step), self._ran.get(step.path, {})
        is_in_function = bool(around) and isinstance(around[-1], Function)
        was_never_called = self._ran and is_in_function and not any(line + 1 in ran for line in _span(around[-1]))
        if was_never_called or self.is_inert(step):
            return _Reach.IDLE
        if not step.path.endswith(".py"):
            return _Reach.MAY_MATTER
        if self._last_run(step):
            return _Reach.RAN
        is_addition = not step.old and re.match(r"(?:import|from|def|class) ", "".join(step.new).lstrip("\r\n"))
        return _Reach.IDLE if is_addition or names_dropped("".join(step.old), "".join(step.new)) else _Reach.MAY_MATTER

    def _last_run(self, step: Step) -> int:
        """When its lines last ran, or for a constant or an alias, when that was last used. 0 for never."""
        if not isinstance(step, Edit):
            return 0
        around = self._around(step)
        if around and isinstance(around[-1], Function):
            ran = self._ran.get(step.path, {})
            return max(ran.get(number, 0) for number in range(step.start, step.start + len(step.old) + 2))
        heads = [self._lines(step.path)[statement.lineno - 1] for statement in around[-1:]]
        text = "".join([*heads, *step.old, *step.new]) if step.path.endswith(".py") else ""
        used = [self._last_used.get(name, 0) for name in _ASSIGNED.findall(text)]
        return max([0, *used, *(self._last_called.get(name, 0) for name in _ALIASED.findall(text))])

    def _statements_around(self, step: Step) -> list[ast.stmt]:
        """Outermost first: classes, and then a function or a plain statement."""
        module = self._module(step.path)
        found: list[ast.stmt] = []
        body = module.body if module else []
        while isinstance(step, Edit) and (inner := next((each for each in body if _holds(each, step)), None)):
            found.append(inner)
            body = inner.body if isinstance(inner, ast.ClassDef) else []
        return found


def _holds(statement: ast.stmt, edit: Edit) -> bool:
    span = _span(statement)
    if edit.old:
        blank = next((place for place, line in enumerate(edit.old) if line.strip()), 0)
        return span.start <= edit.start + blank and edit.start + len(edit.old) <= span.stop
    indent = next((len(line) - len(line.lstrip()) for line in edit.new if line.strip()), 0)
    return span.start < edit.start < span.stop or (edit.start == span.stop and indent > statement.col_offset)


def _span(statement: ast.stmt) -> range:
    return range(first_line(statement), statement.end_lineno or 0)


def _words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", "".join(lines)))


@lru_cache(maxsize=8)
def _behaviour(source: str) -> str | None:
    """Code without its layout, its docstrings and its functions' annotations."""
    tree = parsed(textwrap.dedent(source))
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, Function):
            node.returns = None
        if isinstance(node, ast.Module | ast.ClassDef | Function):
            node.body = node.body[ast.get_docstring(node, clean=False) is not None :]
    return ast.dump(tree) if tree else None
