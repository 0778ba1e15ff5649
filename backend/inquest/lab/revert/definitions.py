"""Compares two versions of a Python file definition by definition.

A line diff matches blank lines across functions, so that half of its hunks can graft one function onto another.
"""

import ast
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from inquest.lab.revert.names import Function, bound_by, first_line, parsed
from inquest.lab.trees import Trees, split_lines

Stretches = list[tuple[range, range]]
_LARGEST_FOR_DIFFLIB = 400


@dataclass(frozen=True)
class _Part:
    """A definition, an import, or any other single line."""

    lines: range
    key: str
    node: ast.stmt | None = None


def changes_by_definition(trees: Trees, one: str, other: str) -> Stretches:
    """Like `Trees.line_changes`, but each change lies inside one definition, or adds or removes a whole one.

    A definition that only moved is no change.
    """
    texts = split_lines(one), split_lines(other)
    first, second = parsed(one), parsed(other)
    # Python also counts a lone carriage return as the end of a line.
    if first is None or second is None or re.search(r"\r(?!\n)", one + other):
        return trees.line_changes(*texts)
    whole = range(len(texts[0])), range(len(texts[1]))
    return _Comparison(trees, *texts).scope(whole, (first.body, second.body))


class _Comparison:
    def __init__(self, trees: Trees, one: list[str], other: list[str]) -> None:
        self._trees = trees
        self._one, self._other = one, other

    def scope(self, lines: tuple[range, range], bodies: tuple[list[ast.stmt], list[ast.stmt]]) -> Stretches:
        ours, theirs = _parts(self._one, lines[0], bodies[0]), _parts(self._other, lines[1], bodies[1])
        named = {part.key: part for part in theirs if part.node}
        twins = {part: named[part.key] for part in ours if part.key in named and _are_twins(part, named[part.key])}
        paired = {*twins, *twins.values()}
        keys = (
            [part.key if part in paired or not part.node else f"{side}{part.key}" for part in parts]
            for side, parts in enumerate((ours, theirs))
        )
        # Insertions at one line go in the order of their owners: the definition above, this scope, the one below.
        owned = [(part.lines.start, 1, change) for part, twin in twins.items() for change in self._within(part, twin)]
        for old, new in self._differences(*keys):
            end = ours[old.stop].lines.start if old.stop < len(ours) else lines[0].stop
            removed, added = _runs(ours[old.start : old.stop], paired), _runs(theirs[new.start : new.stop], paired)
            owned += [(change[0].start, 0, change) for change in _separately(removed, added, end)]
        return [change for *_, change in sorted(owned, key=lambda each: each[:2])]

    def _within(self, part: _Part, twin: _Part) -> Iterator[tuple[range, range]]:
        old, new = self._one[part.lines.start : part.lines.stop], self._other[twin.lines.start : twin.lines.stop]
        if old == new:
            return
        if isinstance(part.node, ast.ClassDef) and isinstance(twin.node, ast.ClassDef):
            yield from self.scope((part.lines, twin.lines), (part.node.body, twin.node.body))
        elif isinstance(part.node, Function):
            for here, there in self._differences(old, new):
                yield _shifted(here, part.lines.start), _shifted(there, twin.lines.start)
        else:
            yield part.lines, twin.lines

    def _differences(self, old: list[str], new: list[str]) -> Stretches:
        """Starting git for each of a thousand small functions would take longer than all the trials."""
        if max(len(old), len(new)) > _LARGEST_FOR_DIFFLIB:
            return self._trees.line_changes(old, new)
        opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        return [(range(a, b), range(c, d)) for tag, a, b, c, d in opcodes if tag != "equal"]


def _parts(text: list[str], lines: range, body: list[ast.stmt]) -> list[_Part]:
    parts: list[_Part] = []
    seen: Counter[str] = Counter()
    done = lines.start
    for node in body:
        name, start, stop = _name(node), first_line(node), node.end_lineno or 0
        shares_its_line = start < done or bool(text[start][: node.col_offset].strip())
        if name is None or shares_its_line:
            continue
        if isinstance(node, Function | ast.ClassDef):
            while start > done and not text[start - 1].strip():
                start -= 1
        seen[name] += 1
        parts += [_Part(range(line, line + 1), text[line]) for line in range(done, start)]
        parts.append(_Part(range(start, stop), f"\f{name} {seen[name]}\n", node))
        done = stop
    return parts + [_Part(range(line, line + 1), text[line]) for line in range(done, lines.stop)]


def _name(node: ast.stmt) -> str | None:
    match node:
        case ast.ClassDef(name=name):
            return f"class {name}"
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            # Overloads come and go, and must not be mistaken for the implementation.
            is_stub = any(ast.unparse(decorator).endswith("overload") for decorator in node.decorator_list)
            return f"{'overload' if is_stub else 'def'} {name}"
        case ast.ImportFrom(module=module, level=level):
            return f"from {'.' * level}{module}"
        case ast.Import():
            return ast.unparse(node)
    return None


def _are_twins(part: _Part, other: _Part) -> bool:
    """An import that both gained and lost names is two changes, since a partial revert may need all the names."""
    if isinstance(part.node, ast.ImportFrom) and other.node:
        ours, theirs = set(bound_by(part.node)), set(bound_by(other.node))
        return ours <= theirs or theirs <= ours
    return True


def _runs(parts: list[_Part], paired: set[_Part]) -> list[_Part]:
    """Neighbouring plain lines joined, and the definitions that both sides have left out."""
    runs = []
    for is_plain, group in itertools.groupby(parts, key=lambda part: part.node is None):
        members = list(group)
        runs += [_Part(range(members[0].lines.start, members[-1].lines.stop), "")] if is_plain else members
    return [run for run in runs if run not in paired]


def _separately(removed: list[_Part], added: list[_Part], end: int) -> Iterator[tuple[range, range]]:
    """Plain lines at either edge replace each other; whatever lies between comes or goes by itself."""
    if removed and added and not (removed[0].node or added[0].node):
        yield removed.pop(0).lines, added.pop(0).lines
    if removed and added and not (removed[-1].node or added[-1].node):
        end = removed[-1].lines.start
        yield removed.pop().lines, added.pop().lines
    yield from ((part.lines, range(0)) for part in removed)
    yield from ((range(end, end), part.lines) for part in added)


def _shifted(lines: range, offset: int) -> range:
    return range(lines.start + offset, lines.stop + offset)
