"""Carries the reverse of a commit onto today's code, through renames, moves, reformatting and later edits."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from inquest.lab.environment.packages import changed_dependency_files, is_dependency_file, package_changes
from inquest.lab.revert.definitions import Stretches, changes_by_definition
from inquest.lab.revert.formatting import in_style_of, merge_words
from inquest.lab.revert.names import parses
from inquest.lab.revert.renames import find_renames, renamed
from inquest.lab.revert.steps import Edit, Pin, Rename, Step, WholeFile, edited
from inquest.lab.trees import Trees, split_lines

_PROSE = re.compile(
    r"(?i)(?:^docs?/.*|\.(?:md|rst|adoc)|(?:^|/)(?:CHANGE|HISTORY|NEWS|AUTHORS|LICEN[CS]E)[A-Z]*(?:\.txt)?)$"
)
_MOST_FILES_FOR_RENAMES = 40


@dataclass(frozen=True)
class _Versions:
    """One file before the culprit, after it, and today."""

    path: str
    before: str
    after: str
    today: str


class Reversal:
    def __init__(
        self, trees: Trees, parent: str, culprit: str, today: str, is_protected: Callable[[str], bool]
    ) -> None:
        self._trees = trees
        self.parent, self.culprit, self.today = parent, culprit, today
        self._is_protected = is_protected
        self._moved = {old: new for old, new in trees.changes_over_time(culprit, today) if old}
        self._changes = [(old, new) for old, new in trees.changes(parent, culprit) if self._is_code(new or old or "")]

    def carried(self, by_definition: bool = True) -> list[Step]:
        """The culprit's own changes, reversed, with everything that came later left standing.

        Only a plain diff also restores the order of definitions, which decides, for one, which route answers.
        """
        steps: list[Step] = list(self._file_steps(self._changes, self._todays_path))
        for file in self._edited_files:
            before, after = (
                renamed(text, self._later_renames) for text in (renamed(file.before, self._renames), file.after)
            )
            if file.path.endswith(".py") and file.after != file.today:
                before, after = in_style_of(file.today, before), in_style_of(file.today, after)
            steps += self._carry(_Versions(file.path, before, after, file.today), by_definition)
        current = {old: self._later_renames.get(new, new) for old, new in self._renames.items()}
        return [*steps, *filter(None, (self._rename(new, old) for old, new in current.items()))]

    def restored(self, everything: bool = False) -> list[Step]:
        """Steps from today's code back to the code before the culprit: in the culprit's files, or in all."""
        touched = {path for pair in self._changes for path in pair}
        changes = [
            (old, new)
            for old, new in self._trees.changes_over_time(self.parent, self.today)
            if self._is_code(new or old or "") and (everything or old in touched or new in touched)
        ]
        steps: list[Step] = list(self._file_steps(changes, lambda path: path))
        for old, new in changes:
            before, today = self._text(self.parent, old), self._text(self.today, new)
            if new and before is not None and today is not None and not is_dependency_file(new):
                steps += self._carry(_Versions(new, before, today, today), by_definition=not everything)
        return steps

    def finished_renames(self) -> list[Step]:
        """The other way to mend a half-done rename: carry it into the files that it missed."""
        return list(filter(None, (self._rename(old, new) for old, new in self._renames.items())))

    @cached_property
    def _edited_files(self) -> list[_Versions]:
        files = []
        for old, new in self._changes:
            before, after = self._text(self.parent, old), self._text(self.culprit, new)
            if new and before is not None and after is not None and not self._is_pinned(new):
                path = self._todays_path(new) or new
                files.append(_Versions(path, before, after, self._text(self.today, path) or ""))
        return files

    @cached_property
    def _renames(self) -> dict[str, str]:
        pairs = [(file.before, file.after) for file in self._edited_files]
        return find_renames(self._trees, self.parent, pairs) if len(pairs) <= _MOST_FILES_FOR_RENAMES else {}

    @cached_property
    def _later_renames(self) -> dict[str, str]:
        pairs = [(file.after, file.today) for file in self._edited_files]
        return find_renames(self._trees, self.culprit, pairs) if len(pairs) <= _MOST_FILES_FOR_RENAMES else {}

    @cached_property
    def pins(self) -> list[Step]:
        """One step for each package whose version the culprit changed."""
        paths = changed_dependency_files(self._trees, self.parent, self.culprit)
        earlier = tuple((self._todays_path(path) or path, self._text(self.parent, path) or "") for path in paths)
        changes = package_changes(self._trees, self.parent, self.culprit)
        return [Pin(earlier[0][0], change.name, earlier) for change in changes if change.before]

    def _is_pinned(self, path: str) -> bool:
        return bool(self.pins) and is_dependency_file(path)

    def _rename(self, current: str, wanted: str) -> Rename | None:
        paths = [
            path for path in self._trees.files_mentioning(self.today, current, "-i") if not self._is_protected(path)
        ]
        code = [path for path in paths if self._is_code(path)]
        return Rename(code[0], tuple(paths), current, wanted) if code else None

    def _file_steps(
        self, changes: list[tuple[str | None, str | None]], todays_path: Callable[[str], str | None]
    ) -> Iterator[WholeFile]:
        """Remove what was added, and bring back what was deleted or moved away."""
        for old, new in changes:
            if old != new and old and old not in self._trees.entries(self.today):
                yield WholeFile(old, self._trees.read(self.parent, old))
            if old is None and new and (path := todays_path(new)):
                yield WholeFile(path, None)

    def _carry(self, file: _Versions, by_definition: bool) -> list[Edit]:
        is_python = file.path.endswith(".py")
        undo = (
            changes_by_definition(self._trees, file.after, file.before)
            if is_python and by_definition
            else self._trees.line_changes(split_lines(file.after), split_lines(file.before))
        )
        for merges_words in (True, False):
            edits = [replace(edit, rank=(rank,)) for rank, edit in enumerate(self._edits(file, undo, merges_words))]
            if not is_python or parses(edited(file.today, [edit for edit in edits if edit.path == file.path])):
                break
        return edits

    def _edits(self, file: _Versions, undo: Stretches, merges_words: bool) -> Iterator[Edit]:
        before, after, today = map(split_lines, (file.before, file.after, file.today))
        later = self._trees.line_changes(after, today) if after != today else []
        for span, ours, theirs in _clusters(undo, later):
            place = _mapped(span, later, theirs)
            old, new = today[place.start : place.stop], after[span.start : span.stop]
            for here, there in reversed(ours):
                new[here.start - span.start : here.stop - span.start] = before[there.start : there.stop]
            if theirs and (elsewhere := [self._in_another_file(file.path, after, before, hunk) for hunk in ours]):
                if all(elsewhere):
                    yield from filter(None, elsewhere)
                    continue
                merged = merge_words(*map("".join, (after[span.start : span.stop], new, old))) if merges_words else None
                new = new if merged is None else split_lines(merged)
            if file.path in self._trees.entries(self.today):
                for here, there in (
                    self._trees.line_changes(old, new) if theirs else [(range(len(old)), range(len(new)))]
                ):
                    lines = tuple(old[here.start : here.stop]), tuple(new[there.start : there.stop])
                    yield Edit(file.path, place.start + here.start, *lines)

    def _in_another_file(
        self, path: str, after: list[str], before: list[str], hunk: tuple[range, range]
    ) -> Edit | None:
        """Find the changed lines, or the line above an insertion, where a later commit moved them."""
        start = hunk[0].start if hunk[0] else hunk[0].start - 1
        block = after[max(start, 0) : hunk[0].stop]
        if len("".join(block).strip()) < 12:
            return None
        found = [
            (other, place)
            for other, lines in self._later_files.items()
            for place in range(len(lines))
            if lines[place] == block[0] and lines[place : place + len(block)] == block
        ]
        if len(found) != 1 or found[0][0] == path or "".join(block) in (self._text(self.culprit, found[0][0]) or ""):
            return None
        offset = found[0][1] + hunk[0].start - start
        return Edit(found[0][0], offset, tuple(block if hunk[0] else ()), tuple(before[hunk[1].start : hunk[1].stop]))

    @cached_property
    def _later_files(self) -> dict[str, list[str]]:
        paths = [new for _, new in self._trees.changes(self.culprit, self.today) if new and self._is_code(new)]
        return {path: split_lines(self._text(self.today, path) or "") for path in paths[:200]}

    def _todays_path(self, path: str) -> str | None:
        return self._moved.get(path, path)

    def _text(self, tree: str, path: str | None) -> str | None:
        return self._trees.read(tree, path) if path else None

    def _is_code(self, path: str) -> bool:
        return not self._is_protected(path) and not _PROSE.search(path)


def _clusters(ours: Stretches, theirs: Stretches) -> Iterator[tuple[range, Stretches, Stretches]]:
    """Each stretch of the common text that we change, widened over the changes of theirs that overlap it."""
    groups: list[tuple[range, Stretches, Stretches]] = []
    sided = [*((hunk, True) for hunk in ours), *((hunk, False) for hunk in theirs)]
    for hunk, is_ours in sorted(sided, key=lambda item: (item[0][0].start, item[0][0].stop)):
        if not groups or hunk[0].start >= groups[-1][0].stop:
            groups.append((hunk[0], [], []))
        span, mine, others = groups[-1]
        (mine if is_ours else others).append(hunk)
        groups[-1] = (range(span.start, max(span.stop, hunk[0].stop)), mine, others)
    return (group for group in groups if group[1])


def _mapped(span: range, changes: Stretches, inside: Stretches) -> range:
    """Where a stretch of the common text lies in the text that these changes lead to."""
    own = [source.start for source, _ in inside]
    shift = sum(len(new) - len(old) for old, new in changes if old.stop <= span.start and old.start not in own)
    growth = sum(len(new) - len(old) for old, new in inside)
    return range(span.start + shift, span.stop + shift + growth)
