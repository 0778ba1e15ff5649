"""Picks the code that a test or a fix must be written against: whole functions, exactly as they stand."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass

from inquest.agent.model.edits import syntax_fault
from inquest.analysis.paths import PathMap
from inquest.llm import estimate_tokens
from inquest.sources.git import GitRepository

_LONGEST_DEFINITION = 110
_LINES_AROUND = 25
_HEAD_LINES = 45
_DEFINITIONS_PER_NAME = 2

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Excerpt:
    path: str
    first: int
    last: int
    text: str

    @property
    def title(self) -> str:
        return f"{self.path}, lines {self.first} to {self.last}"

    def holds(self, other: "Excerpt") -> bool:
        return self.path == other.path and self.first <= other.first and other.last <= self.last


class Code:
    """The repository at one revision."""

    def __init__(self, repository: GitRepository, revision: str) -> None:
        self.repository = repository
        self.revision = revision
        self.paths = repository.files(revision)

    def read(self, path: str, revision: str | None = None) -> str | None:
        content = self.repository.read(revision or self.revision, path)
        return None if content is None else content.decode(errors="surrogateescape")

    def find(self, path: str) -> str | None:
        return path if path in self.paths else PathMap(self.paths).find(path)

    def around(self, path: str, line: int) -> list[Excerpt]:
        """The function that holds the line, or the lines near it where that is long or there is none."""
        spans = [span for _, span in self._definitions(path) if span[0] <= line <= span[1]]
        short = [span for span in spans if span[1] - span[0] < _LONGEST_DEFINITION]
        return self._excerpt(path, *(max(short) if short else (line - _LINES_AROUND, line + _LINES_AROUND)))

    def head(self, path: str) -> list[Excerpt]:
        """The imports and constants that come before the first definition."""
        starts = [span[0] for _, span in self._definitions(path)]
        return self._excerpt(path, 1, min(_HEAD_LINES, min(starts) - 1)) if starts else []

    def requested(self, request: str) -> list[Excerpt]:
        """Reads `name`, `Class.method`, `path`, `path:name`, `path:line` and `path:first-last`."""
        place, _, name = request.strip().replace("::", ":", 1).partition(":")
        path = self.find(place)
        if path is None:
            return self.named(name or place)
        if lines := re.fullmatch(r"(\d{1,7})(?:-(\d{1,7}))?", name):
            first = int(lines[1])
            return self._excerpt(path, first, int(lines[2])) if lines[2] else self.around(path, first)
        return self.named(name.replace("::", "."), [path]) if name else self._excerpt(path, 1, _LONGEST_DEFINITION)

    def named(self, name: str, paths: Iterable[str] = ()) -> list[Excerpt]:
        words = re.findall(r"\w+", name.partition("[")[0], re.ASCII)
        if not words:
            return []
        pattern = rf"(def|class|function|func|fn) {words[-1]}\b|^{words[-1]} *[:=]"
        found = self.repository.text("grep", "-nIzE", "-e", pattern, self.revision, "--", *paths, accept=(0, 1))
        places = [(path, int(line)) for path, line in re.findall(r"^\w+:([^\0\n]+)\0(\d+)\0", found, re.MULTILINE)]
        scored = [self._defined_at(path, line, words) for path, line in places[:20]]
        best = max((score for score, _ in scored), default=0)
        return [excerpt for score, found in scored if score == best for excerpt in found][:_DEFINITIONS_PER_NAME]

    def _defined_at(self, path: str, line: int, words: list[str]) -> tuple[int, list[Excerpt]]:
        """The definition, and how many parts of a dotted name its classes and its path account for."""
        enclosing = [(name, span) for name, span in self._definitions(path) if span[0] <= line <= span[1]]
        score = len(set(words) & {*(name for name, _ in enclosing), *re.findall(r"\w+", path)})
        first, last = max(span for _, span in enclosing) if enclosing else (line, line + _LINES_AROUND)
        return score, self._excerpt(path, first, last)

    def _definitions(self, path: str) -> list[tuple[str, tuple[int, int]]]:
        source = self.read(path) or ""
        if not path.endswith(".py") or syntax_fault(source):
            return []
        nodes = [node for node in ast.walk(ast.parse(source.removeprefix("\ufeff"))) if isinstance(node, _Definition)]
        return [(n.name, ([*n.decorator_list, n][0].lineno, n.end_lineno or n.lineno)) for n in nodes]

    def _excerpt(self, path: str, first: int, last: int) -> list[Excerpt]:
        lines = (self.read(path) or "").removesuffix("\n").split("\n")
        first = max(first, 1)
        last = min(last, len(lines), first + 2 * _LONGEST_DEFINITION)
        text = "\n".join(line.removesuffix("\r") for line in lines[first - 1 : last])
        return [Excerpt(path, first, last, text)] if first <= last and text.strip() and "\0" not in text else []


def within(excerpts: Iterable[Excerpt], tokens: int) -> list[Excerpt]:
    """The first ones that fit whole, since code with a hole in it cannot be edited. The very first is always kept."""
    kept: list[Excerpt] = []
    for excerpt in excerpts:
        widened = [*(known for known in kept if not excerpt.holds(known)), excerpt]
        size = sum(estimate_tokens(each.title + each.text) + 15 for each in widened)
        if (size <= tokens or not kept) and not any(known.holds(excerpt) for known in kept):
            kept = widened
    return kept
