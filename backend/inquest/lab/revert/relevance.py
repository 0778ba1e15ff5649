"""Judges how likely each step is to matter, from where the reproduction failed and which lines it ran."""

import ast
import re
import textwrap
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cache

from inquest.lab.results import Frame
from inquest.lab.revert.names import Function, functions_in, names_dropped, parsed
from inquest.lab.revert.steps import Edit, Pin, Step, WholeFile
from inquest.lab.trees import Trees, split_lines


class _Reach(IntEnum):
    RAN = 0
    MAY_MATTER = 1
    SUPPORTS = 2
    """It brings back an import, a definition or a file, which another step may need."""
    IDLE = 3


class Relevance:
    def __init__(self, trees: Trees, today: str, frames: Sequence[Frame], ran: Mapping[str, set[int]]) -> None:
        """`ran` holds the numbers of the lines that ran inside functions; it is empty if none could be traced."""
        self._text = lambda path: trees.read(today, path) or ""
        self._lines = cache(lambda path: split_lines(self._text(path)))
        self._functions = cache(lambda path: functions_in(self._text(path)) if path.endswith(".py") else [])
        self._frames = list(reversed(frames))
        self._ran = ran
        self._reach = cache(self._judge)

    def ranked(self, steps: Sequence[Step]) -> list[Step]:
        return sorted(steps, key=self._unlikelihood)

    def may_matter(self, step: Step) -> bool:
        return self._reach(step) < _Reach.IDLE

    def place(self, step: Step) -> tuple[str, object]:
        """The function that a step changes, or else the step itself."""
        function = self._function_of(step) if isinstance(step, Edit) else None
        return step.path, function or step

    def _unlikelihood(self, step: Step) -> tuple[int, int, bool, bool]:
        """What ran comes first; then what is nearest to the failure's traceback, innermost frame first."""
        frames = [frame for frame in self._frames if frame.path == step.path]
        if isinstance(step, Pin):
            folder = f"-packages/{step.package.replace('-', '_')}"
            frames = [frame for frame in self._frames if folder in frame.path.lower()]
        function = self._function_of(step) if isinstance(step, Edit) else None
        inside = [self._frames.index(frame) for frame in frames if function and frame.line - 1 in function]
        return self._reach(step), min(inside, default=len(self._frames)), not frames, step.path not in self._ran

    def _judge(self, step: Step) -> _Reach:
        if isinstance(step, WholeFile):
            return _Reach.IDLE if step.text is None and step.path.endswith(".py") else _Reach.SUPPORTS
        if not isinstance(step, Edit):
            return _Reach.MAY_MATTER
        if all(re.match(r"\s*(?:#|//|$)", line) for line in (*step.old, *step.new)):
            return _Reach.IDLE
        if not step.path.endswith(".py"):
            return _Reach.MAY_MATTER
        if function := self._function_of(step):
            return self._inside(step, function)
        if names_dropped("".join(step.old), "".join(step.new)):
            return _Reach.IDLE
        is_declaration = re.match(r"(?:import|from|def|class) ", "".join(step.new).lstrip("\r\n"))
        return _Reach.SUPPORTS if is_declaration else _Reach.MAY_MATTER

    def _inside(self, edit: Edit, function: range) -> _Reach:
        ran, stop = self._ran.get(edit.path, set()), edit.start + len(edit.old)
        if self._ran and ran.isdisjoint(range(function.start + 1, function.stop + 1)):
            return _Reach.IDLE
        lines = self._lines(edit.path)
        edited = [*lines[function.start : edit.start], *edit.new, *lines[stop : function.stop]]
        behaviour = _behaviour("".join(lines[function.start : function.stop]))
        if behaviour and behaviour == _behaviour("".join(edited)):
            return _Reach.IDLE
        return _Reach.MAY_MATTER if ran.isdisjoint(range(edit.start, stop + 2)) else _Reach.RAN

    def _function_of(self, edit: Edit) -> range | None:
        stop = edit.start + len(edit.old)
        for lines in self._functions(edit.path):
            if edit.old and lines.start < stop <= lines.stop:
                is_all_of_it = edit.start <= lines.start and stop == lines.stop and not edit.new
                return None if is_all_of_it and not _indent(edit.old) else lines
            is_appended = stop == lines.stop and _indent(edit.new) > _indent(self._lines(edit.path)[lines.start :])
            if not edit.old and (lines.start < stop < lines.stop or is_appended):
                return lines
        return None


def _indent(lines: Sequence[str]) -> int:
    return next((len(line) - len(line.lstrip()) for line in lines if line.strip()), 0)


def _behaviour(function: str) -> str | None:
    """A function without its layout, docstrings and annotations."""
    tree = parsed(textwrap.dedent(function))
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, Function):
            node.returns = None
            node.body = node.body[ast.get_docstring(node, clean=False) is not None :]
    return ast.dump(tree) if tree else None
