"""Cuts a file along its structure: Markdown by heading, Python by definition, other text by paragraph."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

MAX_CHUNK_CHARACTERS = 1000
"""About what a small embedding model reads before it cuts the text off."""
MARKDOWN = (".md", ".markdown", ".mdx")
TITLE_SEPARATOR = " › "

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")

_Start = tuple[int, str]
"""The index of a section's first line, and its title."""


@dataclass(frozen=True)
class Chunk:
    title: str
    first_line: int
    last_line: int
    text: str


def chunk(path: str, text: str) -> list[Chunk]:
    lines = text.split("\n")
    suffix = PurePosixPath(path).suffix.lower()
    found = _headings(lines) if suffix in MARKDOWN else _definitions(text) if suffix == ".py" else []
    starts = [(0, ""), *found]
    ends = [start for start, _ in starts[1:]] + [len(lines)]
    return [
        piece
        for (start, title), end in zip(starts, ends, strict=True)
        for piece in _paragraphs(lines, start, end, title)
        if not (suffix in MARKDOWN and _HEADING.fullmatch(piece.text) and end < len(lines))
    ]


def _headings(lines: list[str]) -> Iterator[_Start]:
    trail: dict[int, str] = {}
    fence = ""
    for number, line in enumerate(lines):
        if (marker := _FENCE.match(line)) and marker[1].startswith(fence):
            fence = "" if fence else marker[1]
        elif not fence and (heading := _heading_at(lines, number)):
            level, title = heading
            trail = {depth: name for depth, name in trail.items() if depth < level} | {level: title[:120]}
            yield number, TITLE_SEPARATOR.join(trail.values())


def _heading_at(lines: list[str], number: int) -> tuple[int, str] | None:
    line = lines[number]
    if heading := _HEADING.fullmatch(line):
        return len(heading[1]), heading[2].rstrip("# \t")
    below = lines[number + 1].strip() if number + 1 < len(lines) else ""
    stands_alone = line.strip() and (number == 0 or not lines[number - 1].strip())
    return (1 if below[0] == "=" else 2, line.strip()) if stands_alone and _UNDERLINE.fullmatch(below) else None


def _definitions(source: str) -> list[_Start]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_members(ast.parse(source).body, ""))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _members(body: Iterable[ast.AST], owner: str) -> Iterator[_Start]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            name = f"{owner}.{node.name}" if owner else node.name
            yield min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)]) - 1, name
            if isinstance(node, ast.ClassDef):
                yield from _members(node.body, name)
            yield node.end_lineno or node.lineno, owner
        elif isinstance(node, ast.stmt | ast.ExceptHandler):
            # What is defined under `if` or `try` belongs to the same owner.
            yield from _members(ast.iter_child_nodes(node), owner)


def _paragraphs(lines: list[str], start: int, end: int, title: str) -> Iterator[Chunk]:
    """As many whole paragraphs as fit; of a longer paragraph, whole lines; of a longer line, slices."""
    while start < end:
        if not lines[start].strip():
            start += 1
            continue
        stop, size, last_blank = start + 1, len(lines[start]), 0
        while stop < end and (size := size + len(lines[stop]) + 1) <= MAX_CHUNK_CHARACTERS:
            last_blank = last_blank if lines[stop].strip() else stop
            stop += 1
        if stop < end and lines[stop].strip():
            stop = last_blank or stop
        text = "\n".join(lines[start:stop]).rstrip()
        for offset in range(0, len(text), MAX_CHUNK_CHARACTERS):
            yield Chunk(title, start + 1, start + 1 + text.count("\n"), text[offset : offset + MAX_CHUNK_CHARACTERS])
        start = stop
