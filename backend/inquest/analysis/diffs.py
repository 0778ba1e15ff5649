"""Reads the changed lines of many commits at once."""

import re
from collections import defaultdict
from dataclasses import dataclass

from inquest.analysis.paths import is_test_path
from inquest.sources.git import PLAIN_DIFF, GitRepository

_MAX_LINES_PER_COMMIT = 4000
_PROSE = (".md", ".rst", ".adoc")
_COMMENT = re.compile(r'\s*(?:#|//|/\*|\*\s|"""|$)')


@dataclass(frozen=True, slots=True)
class ChangedLine:
    path: str
    text: str
    """With its leading + or -."""


def can_run(path: str) -> bool:
    return not (is_test_path(path) or path.endswith(_PROSE) or path.startswith(("docs/", ".github/")))


def changed_lines(repo: GitRepository, commits: list[str]) -> dict[str, list[ChangedLine]]:
    """What each commit changed in files that production runs, leaving out comments and mere reformatting."""
    changes: defaultdict[str, list[ChangedLine]] = defaultdict(list)
    options = ("--no-walk=unsorted", "--format=%x1e%H", "-p", "-U0", "-w", "-M", "--diff-merges=first-parent")
    listing = repo.text("log", *options, *PLAIN_DIFF, *commits, "--") if commits else ""
    commit = path = ""
    for line in listing.split("\n"):
        if line.startswith("\x1e"):
            commit = line[1:]
        elif line.startswith("diff --git "):
            path = line.rpartition(" b/")[2]
            path = path if can_run(path) else ""
        elif path and _is_changed_code(line) and len(changes[commit]) < _MAX_LINES_PER_COMMIT:
            changes[commit].append(ChangedLine(path, line[:300]))
    return {commit: _without_reformatting(lines) for commit, lines in changes.items()}


def _is_changed_code(line: str) -> bool:
    return line[:1] in ("+", "-") and not line.startswith(("+++ ", "--- ")) and not _COMMENT.match(line[1:])


def _without_reformatting(lines: list[ChangedLine]) -> list[ChangedLine]:
    sides: defaultdict[tuple[str, str], str] = defaultdict(str)
    for line in lines:
        sides[line.path, line.text[0]] += re.sub(r"[\s'\"(),]", "", line.text[1:])
    return [line for line in lines if sides[line.path, "+"] != sides[line.path, "-"]]
