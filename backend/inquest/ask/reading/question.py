"""Turns a question, and what was said before it, into a request."""

from typing import Literal

from inquest.ask.dataset import Dataset, Subject
from inquest.ask.measures import derive
from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.context import carried_scope, continues
from inquest.ask.reading.leftovers import account_for_every_word
from inquest.ask.reading.measuring import apply_limits, choose_measures, divide_averages
from inquest.ask.reading.remainder import UnanswerableError
from inquest.ask.reading.request import Request, finer_segment
from inquest.ask.reading.said import Said
from inquest.ask.reading.splits import only_key
from inquest.ask.scopes import title
from inquest.ask.words import spoken, stems
from inquest.domain.ask import Focus, Scope


def read_question(question: str, dataset: Dataset, before: Focus) -> Request:
    """About the table whose metrics it names most. Among equals, about the first that knows all its words."""
    ranked = sorted(
        dataset.subjects, key=lambda each: (-_overlap(question, each), each.sheet.table.name != before.table)
    )
    refusals = []
    for subject in [each for each in ranked if _overlap(question, each) == _overlap(question, ranked[0])]:
        try:
            return _read(question, subject, _as_far_as_it_applies(before, subject), dataset.playbook.prose)
        except UnanswerableError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _overlap(question: str, subject: Subject) -> int:
    own = stems(" ".join([subject.sheet.table.name, *(metric.name for metric in subject.metrics)]))
    return len((stems(question) - english.COMMON) & own)


def _as_far_as_it_applies(before: Focus, subject: Subject) -> Focus:
    """The earlier turn may have been about another table."""
    sheet = subject.sheet
    return before.model_copy(
        update={
            "scope": sheet.applicable(before.scope),
            "group": before.group if before.group in {*sheet.segments, *sheet.times} else None,
            "measures": before.measures if before.table == sheet.table.name else [],
        }
    )


def _read(question: str, subject: Subject, before: Focus, prose: str) -> Request:
    said = Said(question, subject, before, prose)
    rest, focus = said.rest, Focus(table=subject.sheet.table.name, mentioned=before.mentioned)
    is_about_change = rest.has(english.CHANGE) or said.asks_since_when
    focus.view = "why" if rest.has(english.WHY) else "change" if is_about_change else "figures"
    # "The biggest drop" ranks the change, and not the level.
    if not is_about_change:
        focus.rank = next((rank for rank, pattern in english.RANKS.items() if rest.has(pattern)), None)
    having = apply_limits(said)
    divide_averages(said)
    focus.group = only_key(said.splits, said.sheet) or _implied_group(said, focus)
    focus.measures = choose_measures(said, focus, bool(having))
    notes = said.guesses + account_for_every_word(said, focus, prose)
    _require_a_subject(said, focus)
    notes += _continue_the_conversation(said, focus)

    metrics = [derive(measure, subject, focus.scope) for measure in focus.measures]
    is_about_hours = bool(focus.scope.hours or focus.group == "hour")
    if rest.has(english.WHAT_HAPPENED) and not (is_about_hours or focus.group or said.counts):
        focus.view = "why"
    follows_a_why = before.view == "why" and not said.quantities
    wants_checks = bool(said.of_kind("check")) or (is_about_hours and (not metrics or follows_a_why))
    direction, since_when = _direction(said), said.asks_since_when
    return Request(subject, focus, metrics, said.baseline, direction, having, said.top, wants_checks, notes, since_when)


def _direction(said: Said) -> Literal[-1, 0, 1]:
    falls, rises = said.rest.has(f"{english.FALL}|{english.LOW}"), said.rest.has(f"{english.RISE}|{english.HIGH}")
    return 0 if falls == rises else -1 if falls else 1


def _implied_group(said: Said, focus: Focus) -> str | None:
    """For "when", "where" and a bare "which"."""
    rest, sheet, named, before = said.rest, said.sheet, said.named, said.before
    if len(named.weekdays) == 7:
        named.weekdays = []
        return "weekday"
    if rest.has("^(?:and )?when") and sheet.days:
        period = named.period or before.scope.period
        is_one_day = period is not None and period.first == period.last and not rest.has(english.EVERYTHING)
        return "hour" if is_one_day and "hour" in sheet.axes else sheet.grain
    if not focus.rank or not rest.has(r"which|who|where|\w+st ones?"):
        return None
    several = [column for column, values in named.values.items() if len(values) > 1]
    only = list(sheet.segments) if len(sheet.segments) == 1 and not rest.has("who") else []
    if group := next(filter(None, [*several, before.group, finer_segment(sheet, before.scope), *only]), None):
        return group
    raise UnanswerableError(f"Say which you mean: {', '.join(map(spoken, sheet.segments))}.")


def _require_a_subject(said: Said, focus: Focus) -> None:
    rest, checks = said.rest, said.of_kind("check")
    names_one = said.named != Scope() or said.quantities or said.splits.counted or focus.group or checks
    is_a_share = any(each.part for each in focus.measures)
    follows = focus.view != "figures" or said.functions or rest.has(f"{english.REFERS_BACK}|{english.WHAT_HAPPENED}")
    is_about_all = rest.has(r"overall|overview|summar\w+|perform\w*|how (?:are|did) we")
    if not (names_one or is_a_share or is_about_all or (follows and said.before.table)):
        raise UnanswerableError("I found no value, date or metric of the data in that question.")
    if checks and focus.rank and focus.group:
        raise UnanswerableError("I cannot rank by a playbook's check; ask why something did badly.")


def _continue_the_conversation(said: Said, focus: Focus) -> list[str]:
    """Returns a note if the scope keeps something at which the question did not point."""
    rest, before, named = said.rest, said.before, said.named
    asks_anew = focus.view != "figures" or focus.group or rest.has(rf"how (?!about)\w+|{english.WHAT_HAPPENED}")
    if continues(rest) and not (asks_anew or said.quantities or said.functions or said.splits.counted):
        focus.view, focus.rank = before.view, before.rank
        focus.group = None if before.group in named.values else before.group
    focus.scope = scope = carried_scope(rest, said.sheet, before, focus.group, named)
    if said.asks_since_when:
        if named.period:
            raise UnanswerableError("I look for the start of a change in all the days; ask without a date.")
        scope.period = None
    for column in [
        *said.splits.across,
        *(column for each in focus.measures if each.part for column in each.part.values),
    ]:
        scope.values.pop(column, None)
    values = {column: chosen for column, chosen in scope.values.items() if column not in named.values}
    carried = Scope(values=values, period=None if named.period else scope.period)
    if carried == Scope() or continues(rest) or rest.has(english.REFERS_BACK) or said.splits.pointed_at:
        return []
    kept = title(carried).removeprefix("All data ").removeprefix("on ")
    return [f'Kept from the conversation: {kept}. Add "overall" to ask about all the data.']
