"""Finds the data's own values, columns and metrics, and the playbook's checks, in a question."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from inquest.ask import meanings
from inquest.ask.dataset import Subject
from inquest.ask.metrics import Metric, flag_subject
from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.sheet import Sheet
from inquest.ask.words import WORD, spoken, stem, stems, words
from inquest.domain.ask import Scope

NAME_FILLERS = stems("id name code key no number type of in per the is total count average closing")

_LONGEST_NAME = 8
_NEGATION = (
    r"(?:except(?: for)?|exclud(?:e|ing)|without|other than|apart from|besides|outside(?: of)?|ignoring|non|never"
    r"|not(?: yet| been| get)?(?: in| from| at| for| counting| including)?)(?: the)?"
)

Kind = Literal["value", "metric", "flag", "check", "column", "moment"]


@dataclass(frozen=True)
class Term:
    kind: Kind
    name: str
    value: str = ""


@dataclass
class Mention:
    kind: Kind
    name: str
    start: int
    end: int
    value: str = ""
    is_negated: bool = False


def column_stems(column: str) -> set[str]:
    return stems(column) - NAME_FILLERS or stems(column)


def take_names(rest: Remainder, subject: Subject) -> list[Mention]:
    """The longest first, so that "York" is not found in "New York". A metric of one word is left for later."""
    lexicon, found = defaultdict[str, list[Term]](list), []
    for key, term in _terms(subject):
        lexicon[key].append(term)
    tokens = list(WORD.finditer(rest.text))
    for size in range(_LONGEST_NAME, 0, -1):
        for run in zip(*(tokens[at:] for at in range(size)), strict=False):
            start, end = run[0].start(), run[-1].end()
            written = rest.text[start:end]
            if rest.BLANK in written or re.match(r"[:/.]?\d", rest.text[end:]):
                continue
            terms = [*lexicon.get(_exact(written), []), *lexicon.get(_loose(written), [])]
            if terms := [term for term in terms if _is_meant(written, term)]:
                term = _choose(terms, rest, start, subject.sheet) if terms[0].kind == "value" else terms[0]
                found.append(Mention(term.kind, term.name, start, end, term.value))
                rest.blank(start, end)
    return found


def _choose(terms: list[Term], rest: Remainder, start: int, sheet: Sheet) -> Term:
    """One value may stand in two columns, as an airport does in both the origin and the destination."""
    values = [term for term in dict.fromkeys(terms) if term.kind == "value"]
    written = [term for term in values if rest.question[start:].casefold().startswith(term.value.casefold())]
    values = [term for term in written if len(term.value) == max(len(each.value) for each in written)] or values
    hinted = {each for word, its in meanings.DIRECTIONS.items() if rest.before(start, word) for each in its}
    values = [term for term in values if stems(term.name) & hinted] or values
    values = [term for term in values if column_stems(term.name) <= stems(rest.question)] or values
    if len(values) == 1:
        return values[0]
    if len({term.name for term in values}) < len(values):
        raise UnanswerableError(f"That could be {' or '.join(term.value for term in values[:6])}; say which.")
    # A city may bear its state's name; then the narrower is meant.
    in_all = sheet.measure("count(*)", Scope(values={term.name: [term.value] for term in values}))
    for term in values:
        if sheet.measure("count(*)", Scope(values={term.name: [term.value]})) == in_all:
            return term
    columns = " or ".join(spoken(term.name) for term in values)
    raise UnanswerableError(f'"{values[0].value}" could be the {columns}; say which.')


def _exact(name: str) -> str:
    return "".join(words(name))


def _loose(name: str) -> str:
    return "~" + "".join(map(stem, words(name)))


def _terms(subject: Subject) -> Iterator[tuple[str, Term]]:
    """Where two have the same key, the first is meant."""
    sheet = subject.sheet
    measured = {word for metric in subject.metrics if metric.column for word in stems(metric.name)}
    for column, values in sheet.segments.items():
        labels = [word for word in words(column) if stem(word) in column_stems(column)]
        for value in values:
            yield from ((key, Term("value", column, value)) for key in _keys_of_value(value, labels))
    yield from ((key, Term("metric", metric.name)) for metric in subject.metrics for key in _keys_of_metric(metric))
    for flag in sheet.flags:
        yield _exact(flag), Term("flag", flag)
        if not stems(flag_subject(flag)) <= measured:
            yield _loose(flag_subject(flag)), Term("flag", flag)
    for check in subject.recipes.checks:
        if not stems(check.name) <= measured and stem(_exact(check.name)) not in measured:
            yield _loose(check.name), Term("check", check.name)
    for column in sorted(sheet.labels, key=lambda column: len(column_stems(column))):
        own = [word for word in words(column) if stem(word) in column_stems(column)]
        yield from ((_loose(name), Term("column", column)) for name in (column, " ".join(own), *own[-1:]))
    for word in words(sheet.moment or ""):
        if stem(word) not in english.COMMON | measured | stems("week month year"):
            yield word, Term("moment", sheet.moment or "")


def _keys_of_metric(metric: Metric) -> set[str]:
    column = spoken(metric.column or metric.name)
    names = {metric.name, column, re.sub(r"(?i) (pct|percent|rate|%)$", "", column) if metric.column else ""}
    return {key for name in names if len(words(name)) > 1 for key in (_exact(name), _loose(name))}


def _keys_of_value(value: str, labels: list[str]) -> set[str]:
    """`CL_012` in the column `clinic` is also "clinic 12", and `failed` is also "failures"."""
    parts, key = words(value), _exact(value)
    numbers = parts[-1:] if len(parts) == 2 and parts[-1].isdigit() else []
    keys = {label + name for label in labels for name in (key, *numbers)}
    if not key.isdigit():
        keys |= {key + ending for ending in (*labels, "", "s" * (len(key) > 3))}
    keys |= {key} if len(key) > 2 else set()
    return keys | ({_loose(value)} if stems(value) <= meanings.OUTCOMES else set())


def _is_meant(written: str, term: Term) -> bool:
    """A value such as IN, A or "high" is also plain English, so only its exact spelling counts."""
    is_english = stems(written) <= english.COMMON or re.fullmatch(f"(?i){english.CUES}", written)
    if term.kind != "value" or (len(written) > 2 and not is_english) or re.search(r"\d", written):
        return True
    return written == term.value and (written.isupper() or written.istitle()) and written not in ("I", "A")


def take_near_values(rest: Remainder, subject: Subject) -> tuple[list[Mention], list[str]]:
    """Values that are named by a part, or misspelt; and a note of each such guess."""
    by_word = defaultdict[str, list[tuple[str, str]]](list)
    for column, values in subject.sheet.segments.items():
        for value in values:
            for word in dict.fromkeys(words(value)):
                by_word[word].append((column, value))
    known = english.COMMON | english.SMALL_TALK | stems(" ".join(metric.name for metric in subject.metrics))
    known |= stems(subject.sheet.table.name)
    found, notes = [], []
    for token in re.finditer(r"(?<![\w-])[^\W\d_]{3,}(?![\w-]| ?\d)", rest.text):
        word = _exact(token[0])
        if stem(word) in known or re.fullmatch(english.CUES, word):
            continue
        # A slip of the finger keeps the first letter; "unpaid" is no slip for "paid".
        close = difflib.get_close_matches(word, [each for each in by_word if each[0] == word[0]], 1, 0.84)
        if not close:
            continue
        owners = by_word[close[0]]
        if len({column for column, _ in owners}) > 1 and len(owners) > 2:
            raise UnanswerableError(f'"{token[0]}" could be {", ".join(value for _, value in owners[:6])}; name one.')
        column = owners[0][0]
        meant = [value for owner, value in owners if owner == column]
        found += [Mention("value", column, *token.span(), value) for value in meant]
        notes.append(f'"{token[0]}" was read as {spoken(column)} {", ".join(meant[:8])}.')
        rest.blank(*token.span())
    return found, notes


def take_negations(rest: Remainder, mentions: list[Mention]) -> None:
    """One "except" covers a whole list."""
    previous = None
    for mention in sorted(mentions, key=lambda each: each.start):
        if mention.kind in ("value", "flag"):
            is_listed = previous and re.fullmatch(r"(?i),? ?(?:and |n?or )?", rest.text[previous.end : mention.start])
            follows_one = bool(is_listed and previous and previous.is_negated and previous.name == mention.name)
            mention.is_negated = rest.take_before(mention.start, _NEGATION) or follows_one
            previous = mention
