"""Ranks commits by how closely their changed lines bear on a failure."""

import ast
import math
import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from inquest.analysis.diffs import ChangedLine, changed_lines
from inquest.analysis.paths import PathMap, is_test_path
from inquest.analysis.words import identifiers, stems
from inquest.domain.base import Model
from inquest.domain.changes import Commit, Suspect
from inquest.domain.logs import StackTrace
from inquest.sources.git import GitRepository

RECENT_COMMITS = 80
_FRAMES_EXAMINED = 5
# Without a known healthy release, code that had been there longer than this is taken to have run without trouble.
_FRESH = timedelta(days=14)


class Clues(Model):
    stacks: list[StackTrace] = []
    messages: list[str] = []
    context: str = ""
    onset: datetime | None = None
    healthy_revision: str | None = None


@dataclass(frozen=True)
class _Place:
    """A frame of the failure, and the commits that last changed its line and its function."""

    path: str
    line: int
    function: str
    depth: int
    line_commit: str | None
    function_commits: frozenset[str]
    code: str
    supplier_commits: dict[str, str]
    """When the line tripped over a None: the commits that last changed a function it calls, with that function."""


def rank_commits(repo: GitRepository, revision: str, clues: Clues, scope: list[str]) -> list[tuple[Commit, Suspect]]:
    """Best first. Only ancestors of the deployed revision are considered."""
    places = _places(repo, revision, clues.stacks)
    commits = {commit.sha: commit for commit in repo.commits(revision, RECENT_COMMITS, scope, "--no-merges")}
    for sha in sorted({sha for place in places for sha in place.function_commits} - commits.keys())[:20]:
        commits[sha] = repo.commit(sha)
    ordered = [commit for commit in commits.values() if commit.parents]
    changes = changed_lines(repo, [commit.sha for commit in ordered])
    shipped = (
        set(repo.text("rev-list", revision, f"^{clues.healthy_revision}", "--").split())
        if clues.healthy_revision
        else None
    )
    wording = _word_scores(ordered, changes, stems(" ".join([clues.context, *clues.messages])))
    reference = clues.onset or max((commit.time for commit in ordered), default=None)
    fresh = {c.sha for c in ordered if not reference or reference - c.time < _FRESH} if shipped is None else shipped
    bumps = _bumps_of_the_raising_package(changes, clues.stacks)

    ranked = []
    for age, commit in enumerate(ordered):
        if not changes.get(commit.sha):
            continue
        suspect = _weigh(commit, changes[commit.sha], places, clues.messages)
        suppliers = {sha for place in places if place.line_commit == commit.sha for sha in place.supplier_commits}
        if (suppliers | bumps.keys()) & fresh - {commit.sha}:
            suspect.tied = False  # The failing line relies on something else that changed; only the lab can tell.
        if bump := bumps.get(commit.sha):
            suspect.score += 0.6
            suspect.reasons.insert(0, f"it installs {bump.text[1:].strip()}, where the error is raised")
            suspect.quotes.insert(0, bump.text)
        suspect.score += 0.25 * wording[commit.sha] + 0.1 / (1 + age / 5)
        is_fresh = commit.sha in fresh
        came_after = clues.onset is not None and commit.time > clues.onset + timedelta(minutes=10)
        if shipped is not None and is_fresh:
            suspect.score += 0.15
            suspect.reasons.append("it shipped since the last healthy release")
        if came_after or not is_fresh:
            suspect.score, suspect.tied = suspect.score * 0.5, False
        suspect.score = round(min(suspect.score, 0.95), 3)
        ranked.append((commit, suspect))
    return sorted(ranked, key=lambda pair: -pair[1].score)


def _weigh(commit: Commit, lines: list[ChangedLine], places: list[_Place], messages: list[str]) -> Suspect:
    suspect = Suspect(commit=commit.sha, score=0, subject=commit.subject)
    touched = list(dict.fromkeys(line.path for line in lines))
    for place in places:
        if place.path not in touched:
            continue
        weight = 1 / (1 + place.depth / 2)
        suspect.files.append(place.path)
        if commit.sha == place.line_commit:
            suspect.score += 0.4 * weight
            suspect.tied |= (
                place.depth == 0 and not _only_reworded(place, lines) and not _only_retuned(place, lines, messages)
            )
            suspect.reasons.append(f"it changed {place.path}:{place.line}, a line of the traceback")
            suspect.quotes += [
                line.text for line in lines if line.text[0] == "+" and line.text[1:].strip() == place.code
            ][:1]
        elif commit.sha in place.function_commits:
            suspect.score += 0.25 * weight
            suspect.reasons.append(f"it changed {place.function}(), which is on the traceback")
        elif supplier := place.supplier_commits.get(commit.sha):
            suspect.score += 0.4
            suspect.reasons.append(f"it changed {supplier}(), whose result the failing line uses")
        else:
            suspect.score += 0.08 * weight
    for name, line in _names_in_error(lines, messages)[:2]:
        suspect.score += 0.3
        suspect.tied = True
        suspect.reasons.append(f"it {'added' if line.text[0] == '+' else 'removed'} `{name}`, which the error names")
        suspect.files.insert(0, line.path)
        suspect.quotes.append(line.text)
    suspect.files = list(dict.fromkeys([*suspect.files, *touched]))[:3]
    suspect.reasons = list(dict.fromkeys(suspect.reasons))
    return suspect


def _bumps_of_the_raising_package(
    changes: dict[str, list[ChangedLine]], stacks: list[StackTrace]
) -> dict[str, ChangedLine]:
    """By commit, the line that pins another version of the installed package in which the error is raised."""
    innermost = [stack.frames[-1].path for stack in stacks[:1] if stack.frames]
    names = [name.replace("_", "[-_]") for path in innermost for name in re.findall(r"-packages/(\w+)", path)]
    return {
        sha: line
        for name in names
        for sha, lines in changes.items()
        for line in lines
        if re.match(rf"""\+\s*["']?{name}(?:\[.*\])?\s*[=>~]=\s*\d""", line.text, re.IGNORECASE)
    }


def _only_reworded(place: _Place, lines: list[ChangedLine]) -> bool:
    """The line raised this error before the commit, too."""
    raising = re.match(r"(?:raise|throw new) [\w.]+", place.code)
    return bool(raising and any(line.text[0] == "-" and raising[0] in line.text for line in lines))


def _only_retuned(place: _Place, lines: list[ChangedLine], messages: list[str]) -> bool:
    """Another number on the line cannot make a name or an argument unknown."""
    is_about_a_name = re.search(r"unexpected keyword argument|has no attribute|is not defined", "\n".join(messages))
    removed = (re.sub(r"\b\d+\b", "", line.text[1:].strip()) for line in lines if line.text[0] == "-")
    return bool(is_about_a_name and re.search(r"\b\d", place.code)) and re.sub(r"\b\d+\b", "", place.code) in removed


def _names_in_error(lines: list[ChangedLine], messages: list[str]) -> list[tuple[str, ChangedLine]]:
    """Names that an error quotes, and that the commit brought in or took away."""
    text = "\n".join(messages)
    quoted = " ".join(re.findall(r"(?:['\"`]|(?:column|table|setting|variable|host):? )([\w.-]{4,})", text))
    found = []
    for name in sorted(identifiers(quoted)):
        holding = [line for line in lines if re.search(rf"\b{re.escape(name)}\b", line.text)]
        # A commit that only began to log the name did not cause what it logs.
        holding = [line for line in holding if not re.search(r"\b(?:log|logger|logging|console)\.\w+\(", line.text)]
        if len({line.text[0] for line in holding}) == 1:
            found.append((name, holding[0]))
    return found


def _word_scores(commits: list[Commit], changes: dict[str, list[ChangedLine]], wanted: set[str]) -> dict[str, float]:
    """From 0 to 1: how many of the failure's words a commit shares, counting rare words more and large commits less."""
    shared, sizes = {}, {}
    for commit in commits:
        lines = changes.get(commit.sha, [])
        words = stems(" ".join([commit.subject, *{line.path for line in lines}, *(line.text for line in lines)]))
        shared[commit.sha], sizes[commit.sha] = words & wanted, len(words)
    frequency = Counter(word for words in shared.values() for word in words)
    scores = {
        sha: sum(math.log(1 + len(commits) / frequency[word]) for word in words) / math.log(20 + sizes[sha])
        for sha, words in shared.items()
    }
    best = max([*scores.values(), 2.0])
    return {sha: score / best for sha, score in scores.items()}


def _places(repo: GitRepository, revision: str, stacks: list[StackTrace]) -> list[_Place]:
    paths = PathMap(repo.files(revision))
    places: dict[tuple[str, int], _Place] = {}
    for stack in stacks:
        own = [(path, f) for f in reversed(stack.frames) if (path := paths.find(f.path)) and not is_test_path(path)]
        for depth, (path, frame) in enumerate(own[:_FRAMES_EXAMINED]):
            source = (repo.read(revision, path) or b"").decode(errors="replace")
            line = _line_today(source.split("\n"), frame.line, frame.code)
            if line and (path, line) not in places:
                first, last = _enclosing_function(source, line)
                blamed = repo.blame(revision, path, first, last)
                code = source.split("\n")[line - 1].strip()
                met_none = depth == 0 and "NoneType" in stack.message
                suppliers = _supplier_commits(repo, revision, path, source, code) if met_none else {}
                places[path, line] = _Place(
                    path, line, frame.function, depth, blamed.get(line), frozenset(blamed.values()), code, suppliers
                )
    return list(places.values())


def _supplier_commits(repo: GitRepository, revision: str, path: str, source: str, code: str) -> dict[str, str]:
    """A function that has returned is on no traceback. Only those of the same file are found."""
    found: dict[str, str] = {}
    for name in re.findall(r"(\w+)\(", code):
        if definition := re.search(rf"^ *(?:async )?def {name}\(", source, re.MULTILINE):
            span = _enclosing_function(source, source.count("\n", 0, definition.start()) + 1)
            found |= dict.fromkeys(repo.blame(revision, path, *span).values(), name)
    return found


def _line_today(lines: list[str], logged: int | None, code: str) -> int | None:
    """The logged code may have moved since; its text outranks its number."""
    same = [number for number, text in enumerate(lines, 1) if code and text.strip() == code.strip()]
    if same:
        return min(same, key=lambda number: abs(number - (logged or 0)))
    return logged if logged and logged < len(lines) else None


def _enclosing_function(source: str, line: int) -> tuple[int, int]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        nodes = []
    spans = [(n.lineno, n.end_lineno or line) for n in nodes if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
    return max((span for span in spans if span[0] <= line <= span[1]), default=(max(1, line - 5), line))
