"""What a question takes over from the conversation."""

import re

from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.days import length
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.reading.splits import Splits
from inquest.ask.sheet import Sheet
from inquest.ask.words import spoken
from inquest.domain.ask import Focus, Scope

_THAT_DAY = r"(?:that|(?:the )?same) (?:day|date)"
_DAYS_IN = {"day": 1, "weekday": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}


def continues(rest: Remainder) -> bool:
    """As "and on Tuesday?" and "by channel" do."""
    return rest.has(english.CONTINUES) or len(rest.question.split()) <= 2


def carried_scope(rest: Remainder, sheet: Sheet, before: Focus, group: str | None, named: Scope) -> Scope:
    """What is named replaces its like. A question that names its own rows and points nowhere starts afresh."""
    earlier, goes_on = before.scope, continues(rest)
    if rest.has(_THAT_DAY) and sheet.days and not (named.period or earlier.period):
        raise UnanswerableError("No day has been named yet; say which one you mean.")
    narrows = goes_on or rest.has(rf"those|these|them|they|(?:split|break|of) (?:that|it)|{english.WHY}")
    narrows = narrows and (goes_on or rest.has(english.REFERS_BACK) or not (named.values or named.period))
    points_at_a_place = narrows or rest.has(f"its?|their|other|{english.THERE}")
    wants_all = rest.has(english.EVERYTHING)
    starts_afresh = wants_all or bool(named.values or named.period)
    replaced = [*named.values, *([group] if group in sheet.segments and group else [])]
    values = {
        column: chosen
        for column, chosen in (earlier.values if points_at_a_place or not starts_afresh else {}).items()
        if not any(new == column or sheet.is_within(column, new) for new in replaced)
        and not any(sheet.is_within(new, column) for new in named.values)
        and (points_at_a_place or not group or group in sheet.times or sheet.is_within(group, column))
    }
    is_too_short = earlier.period is not None and length(earlier.period) <= _DAYS_IN.get(group or "", 0)
    drops_period = (is_too_short or wants_all) and not rest.has(rf"{_THAT_DAY}|then")
    same_hours = rest.has(r"then|(?:that|those|same) (?:hours?|time|slot|window)") or (
        (goes_on or narrows) and not rest.has("day|date|overall") and (group != "hour" or group == before.group)
    )
    return Scope(
        values=values | named.values,
        flags=(earlier.flags if narrows else {}) | named.flags,
        bounds=named.bounds or (earlier.bounds if narrows else []),
        period=named.period or (None if drops_period else earlier.period),
        weekdays=named.weekdays or (earlier.weekdays if narrows and not named.period else []),
        hours=named.hours or (earlier.hours if same_hours else []),
    )


def pointed_at(rest: Remainder, sheet: Sheet, before: Focus, splits: Splits) -> dict[str, list[str]]:
    """What "that store", "the city" and "the other one" stand for."""
    found = {}
    for column in splits.pointed_at:
        present = sheet.distinct(column, Scope(values=before.scope.values))
        meant = present if len(present) == 1 else before.mentioned.get(column, [])[-1:]
        if not meant:
            raise UnanswerableError(f"I cannot tell which {spoken(column)} you mean; name it.")
        found[column] = meant
    if splits.others or rest.has("the others?|other ones?|its other|another|the rest(?! of)"):
        found |= _the_other(rest, sheet, before, splits.others)
    return found


def _the_other(rest: Remainder, sheet: Sheet, before: Focus, columns: list[str]) -> dict[str, list[str]]:
    """The one that was spoken of before the present one, or else the present one's siblings."""
    current = before.scope.values
    columns = columns or sorted(current, key=lambda column: -len(sheet.segments[column]))
    column = next((each for each in columns if each in current or before.mentioned.get(each)), None)
    if column is None:
        raise UnanswerableError('I cannot tell what "the other" refers to; name it.')
    present = current.get(column) or before.mentioned[column][-1:]
    earlier = [value for value in before.mentioned.get(column, []) if value not in present]
    parents = {
        outer: sheet.distinct(outer, Scope(values={column: present}))
        for outer in sheet.segments
        if sheet.is_within(column, outer) and not sheet.is_within(outer, column)
    }
    siblings = [value for value in sheet.distinct(column, Scope(values=parents)) if value not in present]
    if earlier and not re.search(r"(?i)\b(?:others|the rest|other \w+s)\b", rest.question):
        nearest = [value for value in earlier if value in siblings][-1:]
        return {column: nearest or (siblings if len(siblings) == 1 else earlier[-1:])}
    if not siblings:
        raise UnanswerableError(f"There is no other {spoken(column)} beside {', '.join(present)}.")
    return {column: siblings}
