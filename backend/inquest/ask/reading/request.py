"""Turns a question, and what was said before it, into a request that SQL can answer."""

import re
from dataclasses import dataclass, field
from typing import Literal

from inquest.ask.dataset import Dataset, Subject
from inquest.ask.metrics import Metric
from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.context import carried_scope, the_other
from inquest.ask.reading.days import Calendar
from inquest.ask.reading.hours import take_hours
from inquest.ask.reading.names import column_stems, columns_named, metrics_named, take_near_values, take_values
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.sheet import Sheet
from inquest.ask.words import spoken, stem, stems
from inquest.domain.ask import Focus, Period, Scope

_AXES = {
    "hour": r"hourly|(?:by|per|each|every|which|what|worst|best|busiest|peak|problem)[ -](?:the )?hours?"
    r"|hour.?wise|what time|timeline",
    "day": r"daily|(?:by|per|each|every|which|what|worst|best|busiest)[ -](?:days?|dates?)"
    r"|day.?wise|trend\w*|over time",
}
_GROUPS = r"by|per|each|every|which|what|across|all|rank\w*|compare|list|one of|among|split|breakdown|wise|how many"
_LINKS = {"in", "at", "on", "for", "of", "did", "were", "was", "do", "that", "there", "like"}
_NAMES_A_THING = re.compile(
    r"(?i)\b(?:how (?:did|is|was|has|does|were|many|much)|why (?:did|is|was|were)|what(?:'s| is| was| were| are)"
    r"|about|in|at|for|by|per|average|total|which|who)(?: the| our)? $"
)


@dataclass
class Request:
    subject: Subject
    focus: Focus
    metrics: list[Metric]
    """Those that were asked for; none for an open question."""
    baseline: Period | None = None
    direction: Literal[-1, 0, 1] = 0
    """Whether it speaks of a fall or of a rise."""
    wants_checks: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def sheet(self) -> Sheet:
        return self.subject.sheet

    @property
    def scope(self) -> Scope:
        return self.focus.scope

    @property
    def headline(self) -> Metric:
        return (self.metrics or self.subject.metrics)[0]


def read_question(question: str, dataset: Dataset, before: Focus) -> Request:
    subject = max(dataset.subjects, key=lambda each: (_overlap(question, each), each.sheet.table.name == before.table))
    sheet, rest = subject.sheet, Remainder(question)
    before = _as_far_as_it_applies(before, sheet)
    known = english.COMMON | _own_words(subject)
    values = take_values(rest, sheet)
    periods = Calendar(sheet.days, before.scope.period).take_periods(rest) if sheet.days else []
    hours = take_hours(rest, dataset.playbook.prose)
    if hours and "hour" not in sheet.axes:
        raise UnanswerableError(f"{sheet.table.name} has no hours or times of day.")
    if rest.has(english.FUTURE):
        raise UnanswerableError("I can only say what the data holds, not what will or would happen.")
    near, notes = take_near_values(rest, sheet, known | _cue_words(rest))
    values = {column: [*values.get(column, []), *near.get(column, [])] for column in values | near}
    metrics = metrics_named(rest, sheet, subject.metrics)
    notes += _not_understood(rest, sheet, known | _cue_words(rest), bool(values or metrics))

    focus = Focus(table=sheet.table.name, mentioned=before.mentioned, group=_group(rest, sheet))
    focus.rank = next((rank for rank, pattern in english.RANKS.items() if rest.has(pattern)), None)
    focus.view = "why" if rest.has(english.WHY) else "figures"
    if other := the_other(rest, sheet, before):
        values, focus.group = values | other, None
    if not (values or periods or hours or metrics or focus.group or _is_open_question(rest, before)):
        raise UnanswerableError("I found no value, date or metric of the data in that question.")
    if _only_shifts_the_scope(rest, focus, metrics):
        focus.view, focus.group, focus.rank = before.view, before.group, before.rank
        focus.group = None if focus.group in values else focus.group
    if not metrics and (rest.has(english.CONTINUES) or focus.view == "why" or focus.group):
        metrics = [metric for metric in subject.metrics if metric.name in before.metrics]
    period, baseline = _current_and_baseline(rest, periods, before)
    focus.scope = carried_scope(rest, sheet, before, focus, Scope(values=values, period=period, hours=hours))
    focus.metrics = [metric.name for metric in metrics]
    if focus.group and rest.has("how many") and not metrics and focus.group in sheet.segments:
        metrics, focus.group = (
            [Metric(f"{spoken(focus.group)} count", f"count(DISTINCT {sheet.key(focus.group)})")],
            None,
        )
    direction: Literal[-1, 0, 1] = -1 if rest.has(english.FALL) else 1 if rest.has(english.RISE) else 0
    wants_checks = rest.has(english.WHAT_HAPPENED) or (not metrics and bool(focus.scope.hours or focus.group == "hour"))
    if rest.has(english.WHAT_HAPPENED) and not focus.scope.hours and not focus.group:
        focus.view = "why"
    return Request(subject, focus, metrics, baseline, direction, wants_checks, notes)


def _own_words(subject: Subject) -> set[str]:
    names = [subject.sheet.table.name, *subject.sheet.table.columns]
    return stems(
        " ".join([*names, *(each.name for each in subject.metrics), *(each.name for each in subject.recipes.checks)])
    )


def _overlap(question: str, subject: Subject) -> int:
    return len((stems(question) - english.COMMON) & _own_words(subject)) + len(
        take_values(Remainder(question), subject.sheet)
    )


def _cue_words(rest: Remainder) -> set[str]:
    cues = [english.WHY, english.WHAT_HAPPENED, english.FALL, english.RISE, *english.RANKS.values(), *_AXES.values()]
    return stems(" ".join(re.findall(rf"(?i)\b(?:{'|'.join(cues)})\b", rest.text)))


def _as_far_as_it_applies(before: Focus, sheet: Sheet) -> Focus:
    """The earlier turn may have been about another table."""
    scope = Scope(
        values={
            column: values for column, values in before.scope.values.items() if values and column in sheet.segments
        },
        period=before.scope.period if sheet.days else None,
        hours=before.scope.hours if "hour" in sheet.axes else [],
    )
    group = before.group if before.group in {*sheet.segments, *sheet.axes} else None
    return before.model_copy(update={"scope": scope, "group": group})


def _not_understood(rest: Remainder, sheet: Sheet, known: set[str], has_subject: bool) -> list[str]:
    """To pass over a name or a number would be to answer another question, so those end the attempt."""
    passed_over = []
    for token in re.finditer(r"[^\W_](?:[\w-]*[^\W_])?", rest.text):
        word, before = token[0], rest.text[: token.start()]
        if stems(word) <= known or (word.isdigit() and re.search(r"(?i)\b(top|bottom|worst|best) $", before)):
            continue
        is_name = word[0].isupper() and re.search(r"[^.?!:] $", before) is not None
        is_asked_for = re.search(
            r"(?i)(what('s| is| was| were| are)|how many|how much|average|by)( the| our)? $", before
        )
        labelled = any(stem(each) in column_stems(column) for each in before.split()[-1:] for column in sheet.segments)
        stands_alone = not re.match(r" \w", rest.text[token.end() :]) or rest.text[token.end() :].split()[0] in _LINKS
        if is_name or re.search(r"\d", word) or (not has_subject and (labelled or _NAMES_A_THING.search(before))):
            raise UnanswerableError(f'I find no "{word}" in the data.')
        if is_asked_for and stands_alone:
            raise UnanswerableError(f'I find no "{word}" in the data.')
        passed_over.append(word)
    return [f"These words played no part: {', '.join(passed_over[:10])}."] if passed_over else []


def _group(rest: Remainder, sheet: Sheet) -> str | None:
    """The column or axis by which the answer is to be split."""
    if axis := next((axis for axis in sheet.axes if rest.has(_AXES[axis])), None):
        return axis
    for column in columns_named(rest, sheet):
        noun = "|".join(re.escape(word.rstrip("y")) + r"\w*" for word in column_stems(column))
        is_pointed_at = rest.has(rf"(?:that|this|same|other|the) (?:{noun})(?<!s)") and not rest.has(
            rf"(?:by|per) the (?:{noun})"
        )
        if rest.has(rf"(?:{noun})(?<=s)") or (
            not is_pointed_at and rest.has("|".join([_GROUPS, *english.RANKS.values()]))
        ):
            return column
    return "day" if rest.has("^when") and sheet.days else None


def _is_open_question(rest: Remainder, before: Focus) -> bool:
    if rest.has(r"overall|overview|summar\w+|perform\w*|how (?:are|did) we"):
        return True
    return bool(before.table) and rest.has(f"{english.WHY}|{english.WHAT_HAPPENED}|{english.REFERS_BACK}")


def _only_shifts_the_scope(rest: Remainder, focus: Focus, metrics: list[Metric]) -> bool:
    """As "and on Tuesday?" does: it asks the last question again."""
    is_bare = rest.has(english.CONTINUES) or len(re.findall(r"\w+", rest.text)) <= 3
    asks_anew = focus.view == "why" or focus.group or rest.has(rf"how (?!about)\w+|{english.WHAT_HAPPENED}")
    return is_bare and not asks_anew and not metrics


def _current_and_baseline(rest: Remainder, periods: list[Period], before: Focus) -> tuple[Period | None, Period | None]:
    if len(periods) > 2:
        raise UnanswerableError("I can compare two periods at a time; ask about a range, day by day.")
    if len(periods) == 2:
        earlier, later = sorted(periods, key=lambda period: period.first)
        is_ordered = rest.has(r"than|vs|versus|compared|against|relative")
        return (periods[0], periods[1]) if is_ordered else (later, earlier)
    if periods and before.scope.period and rest.has(r"(?:that|it|this) compare|than|^(?:and )?(?:vs|versus|compared?)"):
        return before.scope.period, periods[0]
    return (periods[0] if periods else None), None
