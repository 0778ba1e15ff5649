"""The metrics that a question asks for, and what it wants done with them."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from inquest.ask import meanings
from inquest.ask.dataset import Subject
from inquest.ask.measures import metric_named
from inquest.ask.metrics import Metric, row_count
from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.names import NAME_FILLERS, Mention
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.words import WORD, stem, stems, words
from inquest.domain.ask import Function, Measure

_FUNCTIONS: dict[Function, str] = {
    "average": r"(?:on |weighted )?(?:average|avg)|mean|typical",
    "median": r"median|p50",
    "p90": r"p90|90th percentile",
    "p95": r"p95|95th percentile",
    "p99": r"p99|99th percentile",
    "maximum": r"max(?:imum)?",
    "minimum": r"min(?:imum)?",
    "total": r"total|sum(?! up)",
}
_SLOW = r"slow(?:e?st|er|ly)?|fast(?:est|er)?|quickest|longest|shortest|how long"
_TWO_WORDS = re.compile(r"[^\W\d_]+-[^\W\d_]+|[^\W\d_]+ (?:ups?|outs?|offs?)\b")
_SEPARATOR = re.compile(r"(?i)[,;?]|\b(?:and|or|vs|versus|against|per|than)\b")


@dataclass
class Quantity:
    metric: Metric
    start: int
    end: int
    function: Function | None = None
    per: str | None = None

    @property
    def measure(self) -> Measure:
        return Measure(name=self.metric.name, function=self.function, per=self.per)


def take_functions(rest: Remainder) -> dict[int, Function]:
    """By position."""
    return {found.start(): function for function, pattern in _FUNCTIONS.items() for found in rest.take(pattern)}


def take_quantities(
    rest: Remainder, subject: Subject, mentions: list[Mention], functions: dict[int, Function]
) -> list[Quantity]:
    found = [
        Quantity(metric, mention.start, mention.end)
        for mention in mentions
        if mention.kind == "metric" and (metric := metric_named(subject, mention.name))
    ]
    ends = [0, *(each.end() for each in _SEPARATOR.finditer(rest.text)), len(rest.text)]
    for start, end in pairwise(ends):
        found += _take_by_words(rest, subject, start, end)
    rows = row_count(subject.sheet)
    if subject.sheet.lists_events or (subject.size and len(subject.metrics) == 1):
        nouns = stems(f"{subject.sheet.table.name} rows records") - english.COMMON
        for token in WORD.finditer(rest.text):
            if stem(token[0]) in nouns:
                found.append(Quantity(subject.size or rows, *token.span()))
                rest.blank(*token.span())
    if rest.has(_SLOW) and all(each.metric == subject.size for each in found):
        found = [Quantity(_duration(subject), 0, 0)]
        rest.take(r"how long|slow(?:ly|er)?|fast(?:er)?|t(?:ake|ook)")
    if not found and "total" in functions.values() and (total := metric_named(subject, "total")):
        found = [Quantity(total, min(functions), min(functions))]
    found.sort(key=lambda each: each.start)
    for each in found if rest.has("how much") else []:
        # A column of whose kind nothing is known is averaged, unless its sum is asked for.
        is_unknown = each.metric.column and not stems(each.metric.column) & meanings.MEASURABLE
        each.function = "total" if is_unknown and each.metric.unit == "number" else None
    for position, function in sorted(functions.items()):
        # "Average wait and cost" are two averages, and "cost on average" is one.
        following = [each for each in found if each.start > position] or found[-1:]
        for each in following:
            each.function = function
    return _with_ratios(rest, found)


def _take_by_words(rest: Remainder, subject: Subject, start: int, end: int) -> list[Quantity]:
    """For each word that belongs to a metric's name, the metric that its whole clause fits best."""
    known = {word for metric in subject.metrics for word in stems(metric.name)}
    tokens = {_as_known(token[0], known): token for token in WORD.finditer(rest.text, start, end)}
    for pair in _TWO_WORDS.finditer(rest.text, start, end):
        if (joined := stem("".join(words(pair[0])))) in known:
            tokens[joined] = pair
    said = {*tokens, *(stems("rate percent") if rest.has(english.SHARE) else [])}
    counts = rest.has(english.HOW_MANY)

    def fit(metric: Metric) -> tuple[bool, int, bool]:
        overlap = len(_own(metric) & said) - len(_own(metric) - said)
        return not counts or metric.weight is None, overlap, metric == subject.size

    def owners(word: str) -> list[Metric]:
        is_plain = word in english.COMMON | NAME_FILLERS | stems("rate percent share ratio time value")
        return [each for each in subject.metrics if word in _own(each) and (not is_plain or _own(each) <= set(tokens))]

    chosen: list[Quantity] = []
    for word in sorted(filter(owners, tokens), key=lambda word: len(owners(word))):
        if not any(word in stems(each.metric.name) for each in chosen):
            best = max(map(fit, owners(word)))
            chosen += [Quantity(metric, *tokens[word].span()) for metric in owners(word) if fit(metric) == best]
    for each in chosen:
        is_a_stretch = each.metric != subject.size and _own(each.metric) - said - meanings.VOLUMES
        if is_a_stretch and rest.before(each.start, "how many"):
            raise UnanswerableError(
                f'The nearest metric is "{each.metric.name}"; if you mean that, ask for it by name.'
            )
        for token in (token for word, token in tokens.items() if word in _own(each.metric)):
            each.start, each.end = min(each.start, token.start()), max(each.end, token.end())
            rest.blank(*token.span())
    return chosen


def _own(metric: Metric) -> set[str]:
    return stems(metric.name) - NAME_FILLERS or {stem(word) for word in words(metric.name)[-1:]}


def _as_known(word: str, known: set[str]) -> str:
    alike = next((group & known for group in meanings.SYNONYMS if stem(word) in group - known), set())
    return min(alike, default=stem(word))


def _duration(subject: Subject) -> Metric:
    timed = meanings.DURATIONS | stems("hours days")
    durations = [each for each in subject.metrics if each.weight and each.unit == "number" and stems(each.name) & timed]
    if len(durations) != 1:
        raise UnanswerableError("I cannot tell which metric says how fast or slow something is; name it.")
    return durations[0]


def _with_ratios(rest: Remainder, found: list[Quantity]) -> list[Quantity]:
    joined: list[Quantity] = []
    for each in found:
        if joined and rest.take_before(each.start, "per"):
            is_typical = joined[-1].metric.weight and each.metric.sql in (joined[-1].metric.weight, "count(*)")
            joined[-1] = joined[-1] if is_typical else replace(joined[-1], per=each.metric.name)
        elif all((each.metric, each.function) != (other.metric, other.function) for other in joined):
            joined.append(each)
    return joined
