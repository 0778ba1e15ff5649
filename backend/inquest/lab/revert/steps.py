"""The pieces that a revert is made of. Any subset of them can be applied to today's tree."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from inquest.lab.environment.packages import pin_back
from inquest.lab.trees import Trees, split_lines

_CHECK = re.compile(r"^\n*( +)if .+:\n\1 +(?P<raising>raise .+)\n+", re.MULTILINE)
_EFFECT = re.compile(r" +(?:await )?(\w+)(?:[\w.]*\(.*\)|[.\[].* = .+| [-+*|]= .+| = .*\b\1\b.*)\n")
"""A line that acts on something which exists without it: a call, or a new value for a name that has one."""


@dataclass(frozen=True)
class Edit:
    path: str
    start: int
    old: tuple[str, ...]
    """Today's lines from `start` on."""
    new: tuple[str, ...]
    rank: tuple[int, ...] = ()
    """Orders edits that start at the same line."""

    @property
    def words_lost(self) -> int:
        return len(re.findall(r"\w+", "".join(self.old))) - len(re.findall(r"\w+", "".join(self.new)))

    def sparing_its_check(self) -> "Edit":
        """The same, but an `if …: raise` that opens or closes today's lines, and has no counterpart, stays."""
        today = "".join(self.old)
        checks = [found for found in _CHECK.finditer(today) if found["raising"] not in "".join(self.new)]
        head = next((found[0] for found in checks if found.start() == 0), "")
        tail = next((found[0] for found in checks if found.end() == len(today) and found.start()), "")
        return replace(self, new=(*head.splitlines(True), *self.new, *tail.splitlines(True)))

    def sparing_additions(self) -> "Edit":
        """The same, but a line that was added beside edited ones, and has nothing to do with them, stays."""
        pieces = self.line_by_line()
        if not self.new or any(not piece.old for piece in pieces):
            return self
        kept = []
        for piece in pieces:
            line, effect = piece.old[0], _EFFECT.fullmatch(piece.old[0])
            others = "".join(other for other in (*self.old, *self.new) if other != line)
            if piece.new or not effect or re.search(rf"\b{effect[1]}\b", others):
                kept.append(replace(piece, start=piece.start - self.start))
        return replace(self, new=tuple(split_lines(edited("".join(self.old), kept))))

    def line_by_line(self) -> list["Edit"]:
        """Similar lines stay paired as one replacement; every other line comes or goes by itself."""
        pieces: list[Edit] = []

        def add(offset: int, old: tuple[str, ...], new: tuple[str, ...]) -> None:
            if old != new:
                pieces.append(Edit(self.path, self.start + offset, old, new, (*self.rank, len(pieces))))

        waiting = list(self.new)
        for offset, line in enumerate(self.old):
            twin = next((place for place, other in enumerate(waiting) if _are_alike(line, other)), None)
            if twin is None:
                add(offset, (line,), ())
                continue
            for inserted in waiting[:twin]:
                add(offset, (), (inserted,))
            add(offset, (line,), (waiting[twin],))
            del waiting[: twin + 1]
        for inserted in waiting:
            add(len(self.old), (), (inserted,))
        return pieces


@dataclass(frozen=True)
class WholeFile:
    path: str
    text: str | None


@dataclass(frozen=True)
class Rename:
    """One name replaced in all these files, or in none."""

    path: str
    paths: tuple[str, ...]
    current: str
    wanted: str

    def applied_to(self, text: str) -> str:
        text = re.sub(rf"\b{self.current}\b", self.wanted, text)
        # A setting is also spelt in capitals, perhaps behind a prefix, as an environment variable.
        is_setting = "_" in self.current
        return re.sub(rf"(?<![A-Za-z0-9]){self.current.upper()}\b", self.wanted.upper(), text) if is_setting else text


@dataclass(frozen=True)
class Pin:
    """One package's entries in every manifest and lock."""

    path: str
    package: str
    earlier: tuple[tuple[str, str], ...]
    """Each dependency file's path, with its text before the culprit."""


Step = Edit | WholeFile | Rename | Pin


def apply_steps(trees: Trees, today: str, steps: Iterable[Step]) -> dict[str, str | None]:
    steps = list(steps)
    edits: defaultdict[str, list[Edit]] = defaultdict(list)
    for step in steps:
        if isinstance(step, Edit):
            edits[step.path].append(step)
    files: dict[str, str | None] = {path: edited(trees.read(today, path) or "", each) for path, each in edits.items()}
    files |= {step.path: step.text for step in steps if isinstance(step, WholeFile)}

    def current(path: str) -> str | None:
        return files[path] if path in files else trees.read(today, path)

    for step in steps:
        if isinstance(step, Rename):
            paths = [*step.paths, *files]
            files |= {path: step.applied_to(text) for path in paths if (text := current(path))}
        elif isinstance(step, Pin):
            files |= {
                path: pin_back(path, text, old, step.package) for path, old in step.earlier if (text := current(path))
            }
    return {path: text for path, text in files.items() if text != trees.read(today, path)}


def edited(text: str, edits: Iterable[Edit]) -> str:
    lines = split_lines(text)
    for edit in sorted(edits, key=lambda edit: (edit.start, len(edit.old), edit.rank), reverse=True):
        lines[edit.start : edit.start + len(edit.old)] = edit.new
    return "".join(lines)


def _are_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one.strip(), other.strip()).ratio() > 0.6
