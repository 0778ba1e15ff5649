"""Finds the names that a commit replaced, so that a rename is undone everywhere or nowhere."""

import builtins
import keyword
import re
from difflib import SequenceMatcher

from inquest.lab.trees import Trees, split_lines

_LONGEST_STRETCH = 40


def find_renames(trees: Trees, older: str, pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Old names to new, from each changed file's text before and after. `older` is the tree before."""
    words_before = {word for before, _ in pairs for word in re.findall(r"\w+", before)}
    words_after = {word for _, after in pairs for word in re.findall(r"\w+", after)}
    renames: dict[str, str] = {}
    for before, after in pairs:
        for old, new in _swapped_words(trees, before, after):
            is_new = old not in words_after and new not in words_before and new not in renames.values()
            if is_new and _is_declared(new, after) and _is_declared(old, before) and old not in renames:
                renames[old] = new
    # A name that already meant something elsewhere cannot be replaced blindly.
    return {old: new for old, new in renames.items() if not _was_in_use(trees, older, new)}


def renamed(text: str, renames: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: renames.get(word[0], word[0]), text) if renames else text


def _swapped_words(trees: Trees, before: str, after: str) -> list[tuple[str, str]]:
    old_lines, new_lines = split_lines(before), split_lines(after)
    swapped = []
    for old, new in trees.line_changes(old_lines, new_lines):
        if 0 < len(old) <= _LONGEST_STRETCH and 0 < len(new) <= _LONGEST_STRETCH:
            left = re.findall(r"\w+|\S", "".join(old_lines[old.start : old.stop]))
            right = re.findall(r"\w+|\S", "".join(new_lines[new.start : new.stop]))
            matcher = SequenceMatcher(None, left, right, autojunk=False)
            if matcher.ratio() >= 0.5:
                swapped += [(left[i], right[k]) for _, i, j, k, m in matcher.get_opcodes() if j - i == 1 == m - k]
    return swapped


def _is_declared(name: str, text: str) -> bool:
    """Only what the project itself names can be renamed: not a builtin, nor a library's attribute."""
    if not name.isidentifier() or len(name) < 3 or keyword.iskeyword(name) or hasattr(builtins, name):
        return False
    declaration = rf"\b(?:def|class|function|const) {name}\b|^\s*(?:export |self\.)?{name}\s*(?::|=(?!=))"
    return bool(re.search(declaration, text, re.MULTILINE) or ("_" in name and re.search(rf"[\"']{name}[\"']", text)))


def _was_in_use(trees: Trees, tree: str, name: str) -> bool:
    return any(path.endswith((".py", ".js", ".ts")) for path in trees.files_mentioning(tree, name, "-w"))
