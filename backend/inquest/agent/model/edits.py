"""Applies a model's search-and-replace edits, and writes the result as a diff. Models miscount hunks; code does not."""

import ast
import difflib
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import BaseModel, Field

from inquest.domain.masking import MASK
from inquest.llm import UnusableReplyError


class Edit(BaseModel):
    path: str
    search: str = Field(description="whole lines copied from the file, enough to be unique; empty for a new file")
    replace: str


@dataclass
class ChangedFile:
    path: str
    before: str | None
    after: str


def apply_edits(edits: list[Edit], read: Callable[[str], str | None]) -> list[ChangedFile]:
    files: dict[str, ChangedFile] = {}
    for edit in edits:
        path = _checked_path(edit.path)
        if path not in files:
            before = read(path)
            files[path] = ChangedFile(path, before, before or "")
        files[path].after = _edited(files[path], edit)
    changed = [file for file in files.values() if file.after != (file.before or "")]
    if not changed:
        raise UnusableReplyError("The edits change nothing.")
    for file in changed:
        # The project may use newer syntax than this interpreter knows, so only a new fault is held against an edit.
        if file.path.endswith(".py") and (fault := syntax_fault(file.after)) and not syntax_fault(file.before or ""):
            raise UnusableReplyError(f"After the edits, {file.path} is not valid Python: {fault}.")
    return changed


def as_diff(files: list[ChangedFile]) -> str:
    parts = []
    for file in files:
        old, new = f"a/{file.path}", f"b/{file.path}"
        parts.append(f"diff --git {old} {new}\n" + ("new file mode 100644\n" if file.before is None else ""))
        old = "/dev/null" if file.before is None else old
        for line in difflib.unified_diff(_lines(file.before or ""), _lines(file.after), old, new):
            parts.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(parts)


def syntax_fault(source: str) -> str | None:
    try:
        ast.parse(source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError) as error:
        return str(error)
    return None


def _checked_path(given: str) -> str:
    path = PurePosixPath(given.strip())
    if not path.parts or path.is_absolute() or {"..", ".git"} & set(path.parts) or re.search(r'["\\\x00-\x1f]', given):
        raise UnusableReplyError(f"{given!r} is not a path in the repository.")
    return str(path)


def _edited(file: ChangedFile, edit: Edit) -> str:
    if MASK in edit.search + edit.replace and MASK not in file.after:
        raise UnusableReplyError(f"{MASK} stands for a secret that you cannot see; leave that line out of your edit.")
    if not file.after:
        if edit.search.strip():
            raise UnusableReplyError(f"There is no file {file.path}; give its whole path in the repository.")
        return edit.replace.rstrip("\n") + "\n"
    if not edit.search.strip():
        raise UnusableReplyError(f"{file.path} exists, so `search` must quote the lines to replace.")
    newline = "\r\n" if "\r\n" in file.after else "\n"
    search, replace = (re.sub(r"\r?\n", newline, text) for text in (edit.search, edit.replace))
    places = _line_matches(file.after, search)
    if len(places) == 1:
        return _with_lines_replaced(file.after, places[0], search, replace, newline)
    if file.after.count(search) == 1:
        return file.after.replace(search, replace)
    times = max(len(places), file.after.count(search))
    advice = "add neighbouring lines" if times else "copy the lines exactly as they stand"
    raise UnusableReplyError(f"The search text stands {times} times in {file.path}, not once; {advice}.")


def _line_matches(text: str, search: str) -> list[int]:
    """Where the search's lines start, allowing for trailing spaces and a uniform shift of the indentation."""
    lines, wanted = _lines(text), _lines(search.strip("\r\n"))
    starts = [index for index, line in enumerate(lines) if line.strip() == wanted[0].strip()]
    return [start for start in starts if _outline(lines[start : start + len(wanted)]) == _outline(wanted)]


def _with_lines_replaced(text: str, start: int, search: str, replace: str, newline: str) -> str:
    lines, wanted = _lines(text), _lines(search.strip("\r\n"))
    end = start + len(wanted)
    actual, assumed = _indentation(lines[start]), _indentation(wanted[0])
    new = _lines(replace.strip("\r\n"))
    if actual != assumed:
        # A search that starts in mid-line says nothing about how deep the lines after the first are.
        if text.count(search) == 1 and all(line.startswith(actual) or not line.strip() for line in new[1:]):
            return text.replace(search, replace)
        new = [actual + line.removeprefix(assumed) if line.strip() else line for line in new]
    ending = newline if new and lines[end - 1].endswith("\n") else ""
    return "".join([*lines[:start], *new, ending, *lines[end:]])


def _outline(lines: list[str]) -> str:
    return textwrap.dedent("\n".join(line.rstrip() for line in lines))


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _lines(text: str) -> list[str]:
    """As git counts them: `str.splitlines` also breaks at form feeds and other separators."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
