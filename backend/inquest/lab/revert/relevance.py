"""Judges how likely each step is to matter, from where the reproduction failed and which lines it ran."""

import ast
import re
import textwrap
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cache, lru_cache

from inquest.lab.results import Frame
from inquest.lab.revert.names import Function, first_line, names_dropped, parsed
from inquest.lab.revert.steps import Edit, Pin, Step, WholeFile
from inquest.lab.trees import Trees, split_lines

_ASSIGNED = re.compile(r"(\w+)(?:: [^=\n]+)? = ")


class _Reach(IntEnum):
    RAN = 0
    MAY_MATTER = 1
    IDLE = 2
    """It changes no behaviour, or none on the reproduction's path, though another step may need it."""


class Relevance:
    def __init__(self, trees: Trees, today: str, frames: Sequence[Frame], ran: Mapping[str, set[int]]) -> None:
        """`ran` holds the numbers of the lines that ran inside functions; it is empty if none could be traced."""
        self._lines = cache(lambda path: split_lines(trees.read(today, path) or ""))
        self._module = cache(lambda path: parsed("".join(self._lines(path))) if path.endswith(".py") else None)
        self._frames = list(reversed(frames))
        self._ran = ran
        self._words_run = _words(line for path in ran for n in ran[path] for line in self._lines(path)[n - 1 : n])
        self._reach = cache(self._judge)
        self._around = cache(self._statements_around)

    def ranked(self, steps: Sequence[Step]) -> list[Step]:
        return sorted(steps, key=self._unlikelihood)

    def may_matter(self, step: Step) -> bool:
        return self._reach(step) < _Reach.IDLE

    def function(self, step: Step) -> Hashable:
        """The function, method or other statement that a step changes, or else the step itself."""
        return next(reversed(self._around(step)), step)

    def definition(self, step: Step) -> Hashable:
        """Like `function`, but a whole class counts as one."""
        return next(iter(self._around(step)), step)

    def _unlikelihood(self, step: Step) -> tuple[int, int, bool, bool]:
        """What ran comes first; then what is nearest to the failure's traceback, innermost frame first."""
        frames = [frame for frame in self._frames if frame.path == step.path]
        if isinstance(step, Pin):
            folder = f"-packages/{step.package.replace('-', '_')}"
            frames = [frame for frame in self._frames if folder in frame.path.lower()]
        depths = [self._frames.index(frame) for frame in frames if self._is_at(step, frame)]
        return self._reach(step), min(depths, default=len(self._frames)), not frames, step.path not in self._ran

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
        if all(re.match(r"\s*(?:#|//|$)", line) for line in (*step.old, *step.new)):
            return _Reach.IDLE
        if not step.path.endswith(".py"):
            return _Reach.MAY_MATTER
        around, ran = self._around(step), self._ran.get(step.path, set())
        if around and isinstance(around[-1], Function):
            if (self._ran and ran.isdisjoint(n + 1 for n in _span(around[-1]))) or self._is_inert(step, around[-1]):
                return _Reach.IDLE
            return (
                _Reach.MAY_MATTER if ran.isdisjoint(range(step.start, step.start + len(step.old) + 2)) else _Reach.RAN
            )
        return self._outside_functions(step, around)

    def _outside_functions(self, edit: Edit, around: list[ast.stmt]) -> _Reach:
        if around and self._is_inert(edit, around[-1]):
            return _Reach.IDLE
        heads = [self._lines(edit.path)[statement.lineno - 1] for statement in around[-1:]]
        assigned = _ASSIGNED.findall("".join([*heads, *edit.old, *edit.new]))
        if not self._words_run.isdisjoint(assigned) or any(self._is_at(edit, frame) for frame in self._frames):
            return _Reach.RAN
        is_addition = not edit.old and re.match(r"(?:import|from|def|class) ", "".join(edit.new).lstrip("\r\n"))
        return _Reach.IDLE if is_addition or names_dropped("".join(edit.old), "".join(edit.new)) else _Reach.MAY_MATTER

    def _is_inert(self, edit: Edit, statement: ast.stmt) -> bool:
        lines, span = self._lines(edit.path), _span(statement)
        edited = [*lines[span.start : edit.start], *edit.new, *lines[edit.start + len(edit.old) : span.stop]]
        behaviour = _behaviour("".join(lines[span.start : span.stop]))
        return behaviour is not None and behaviour == _behaviour("".join(edited))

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
