"""The data's own values, columns and metrics, as a question names them."""

import difflib
import re
from collections import defaultdict
from dataclasses import replace

from inquest.ask.metrics import Metric
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.reading.vocabulary import COMMON
from inquest.ask.sheet import Sheet, identifier
from inquest.ask.words import WORD, fold, spoken, stem, stems, words

_LONGEST_NAME = 8
_FILLERS = stems("id name code key no number type of in per the is total count average avg")
_EXCLUDING = re.compile(
    r"(?i)\b(?:except(?: for)?|excluding|without|other than|apart from|outside(?: of)?|not in) (?:the )?$"
)
_AGGREGATES = {"average|avg|mean": "avg", "median": "median"}


def column_stems(column: str) -> set[str]:
    return stems(column) - _FILLERS or stems(column)


def take_values(rest: Remainder, sheet: Sheet) -> dict[str, list[str]]:
    """The longest names first, so that "York" is not found in "New York"."""
    index, found = _index(sheet), defaultdict[str, list[str]](list)
    tokens = list(WORD.finditer(rest.text))
    for size in range(_LONGEST_NAME, 0, -1):
        for run in zip(*(tokens[at:] for at in range(size)), strict=False):
            start, end = run[0].start(), run[-1].end()
            owners = index.get("".join(fold(token[0]) for token in run), [])
            written = rest.text[start:end]
            owners = [owner for owner in owners if _is_meant(written, owner[1])]
            if owners and rest.BLANK not in written and not re.match(r"[:/]\d|\d", rest.text[end:]):
                column, value = max(owners, key=lambda owner: column_stems(owner[0]) <= stems(rest.question))
                excluded = _EXCLUDING.search(rest.text[:start])
                found[column] += [each for each in sheet.segments[column] if each != value] if excluded else [value]
                rest.blank(start, end)
    return {column: list(dict.fromkeys(values)) for column, values in found.items()}


def _index(sheet: Sheet) -> dict[str, list[tuple[str, str]]]:
    index = defaultdict[str, list[tuple[str, str]]](list)
    for column, values in sheet.segments.items():
        prefixes = [word for word in words(column) if stem(word) in column_stems(column)]
        for value in values:
            key = "".join(words(value))
            names = [] if key.isdigit() and len(key) < 3 else [key]
            for name in {*names, *(prefix + key for prefix in prefixes)}:
                index[name].append((column, value))
    return index


def _is_meant(written: str, value: str) -> bool:
    """A value such as IN, A or "other" is also plain English, so only its exact spelling counts."""
    if len(written) > 2 and not stems(written) <= COMMON:
        return True
    return written == value and (written.isupper() or written.istitle()) and written not in ("I", "A")


def take_near_values(rest: Remainder, sheet: Sheet, known: set[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Values that are named by a part, or misspelt; and a note of each such guess."""
    by_word = defaultdict[str, list[tuple[str, str]]](list)
    for column, values in sheet.segments.items():
        for value in values:
            for word in dict.fromkeys(words(value)):
                by_word[word].append((column, value))
    found, notes = defaultdict[str, list[str]](list), []
    for token in re.finditer(r"(?<![\w-])[^\W\d_]{3,}(?![\w-]| ?\d)", rest.text):
        close = [] if stem(token[0]) in known else difflib.get_close_matches(fold(token[0]), by_word, 1, 0.84)
        if not close:
            continue
        owners = by_word[close[0]]
        if len({column for column, _ in owners}) > 1 and len(owners) > 2:
            raise UnanswerableError(f'"{token[0]}" could be {", ".join(value for _, value in owners[:6])}; name one.')
        column = owners[0][0]
        meant = [value for owner, value in owners if owner == column and value not in found[column]]
        found[column] += meant
        notes += [f'"{token[0]}" was read as {spoken(column)} {", ".join(meant[:8])}.'] if meant else []
        rest.blank(*token.span())
    return found, notes


def columns_named(rest: Remainder, sheet: Sheet) -> list[str]:
    """The segments' columns that it speaks of, in its order; not those that only label a value, as in "store 12"."""
    found = []
    for token in WORD.finditer(rest.text):
        around = rest.text[max(token.start() - 2, 0) : token.start()], rest.text[token.end() : token.end() + 2]
        labels_a_value = around[0] == f"{rest.BLANK} " or around[1] == f" {rest.BLANK}"
        columns = [column for column in sheet.segments if stem(token[0]) in column_stems(column)]
        if columns and (not labels_a_value or token[0].lower().endswith("s")):
            found.append(min(columns, key=lambda column: len(column_stems(column) - stems(rest.text))))
    return list(dict.fromkeys(found))


def metrics_named(rest: Remainder, sheet: Sheet, metrics: list[Metric]) -> list[Metric]:
    """For each word that belongs to a metric's name, the metric that the whole question fits best."""
    said = stems(rest.text)
    if rest.has("percent(?:age)?|share|proportion|fraction|pct|ratio"):
        said |= stems("rate pct")
    counts = rest.has("how many|number of|count")
    labels = {word for column in sheet.segments for word in column_stems(column)}

    def fit(metric: Metric) -> tuple[bool, int, int]:
        own = stems(metric.name) - _FILLERS or stems(metric.name)
        return not counts or metric.weight is None, len(own & said) - len(own - said), len(stems(metric.name) & said)

    wanted = [word for word in map(stem, words(rest.text)) if word not in labels | _FILLERS | (COMMON - stems("late"))]
    chosen: list[Metric] = []
    for word in sorted(wanted, key=lambda word: sum(word in stems(metric.name) for metric in metrics)):
        fitting = [metric for metric in metrics if word in stems(metric.name)]
        if fitting and not any(word in stems(metric.name) for metric in chosen):
            chosen.append(max(fitting, key=fit))
    return [_aggregated(rest, metric) for metric in chosen]


def _aggregated(rest: Remainder, metric: Metric) -> Metric:
    """A column's average or median, where that is asked for in place of its total, and the other way round."""
    if metric.column is None:
        return metric
    column, name = identifier(metric.column), spoken(metric.column)
    for pattern, function in _AGGREGATES.items():
        if rest.has(pattern) and (metric.weight is None or function == "median"):
            return replace(metric, name=f"{function} {name} per row", sql=f"{function}({column})", weight="count(*)")
    if metric.name == f"average {name}" and rest.has("total|sum"):
        return replace(metric, name=f"total {name}", sql=f"sum({column})", weight=None)
    return metric
