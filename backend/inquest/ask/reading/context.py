"""What a question takes over from the conversation."""

import re

from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.names import column_stems
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.sheet import Sheet
from inquest.ask.words import spoken, stems
from inquest.domain.ask import Focus, Scope


def carried_scope(rest: Remainder, sheet: Sheet, before: Focus, focus: Focus, named: Scope) -> Scope:
    """What is named replaces its like. A question that names its own days and points nowhere starts afresh."""
    continues = rest.has(english.CONTINUES) or len(re.findall(r"\w+", rest.text)) <= 3
    points_back = continues or rest.has(english.REFERS_BACK)
    starts_afresh = rest.has(english.EVERYTHING) or bool(named.values or named.period)
    kept = before.scope.values if points_back or not starts_afresh else {}
    replaced = [*named.values, *([focus.group] if focus.group in sheet.segments else [])]
    values = {
        column: chosen
        for column, chosen in kept.items()
        if not any(new == column or sheet.is_within(column, new) for new in replaced if new)
        and not any(sheet.is_within(new, column) for new in named.values)
        and (not named.values or continues or rest.has(r"there|its?|their"))
    }
    # "That store" after a question about a city means the last store that was spoken of.
    for column, mentioned in before.mentioned.items():
        if column in sheet.segments and column not in named.values and _follows(rest, "that|this|same", column):
            values = {outer: chosen for outer, chosen in values.items() if not sheet.is_within(outer, column)}
            values.setdefault(column, mentioned[-1:])

    earlier = before.scope.period
    spans_days = focus.group == "day" and earlier is not None and earlier.first == earlier.last
    drops_period = spans_days or (rest.has(english.EVERYTHING) and not points_back)
    same_hours = rest.has(r"then|(?:that|those|same) (?:hours?|time|slot|window)") or (
        continues and not rest.has(r"day|overall") and focus.group != "hour"
    )
    same_hours = same_hours or (continues and focus.group == before.group and not rest.has("day|overall"))
    return Scope(
        values=values | named.values,
        period=named.period or (None if drops_period else earlier),
        hours=named.hours or (before.scope.hours if same_hours else []),
    )


def the_other(rest: Remainder, sheet: Sheet, before: Focus) -> dict[str, list[str]]:
    """The one that was spoken of before the present one, or else the present one's siblings."""
    if not rest.has("the others?|other ones?|its other|another|the rest"):
        return {}
    current = before.scope.values
    columns = [column for column in sheet.segments if _follows(rest, "other|another", column)]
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
    if earlier and not rest.has(r"others|the rest|other \w+s"):
        return {
            column: [value for value in earlier if value in siblings][-1:]
            or (siblings if len(siblings) == 1 else earlier[-1:])
        }
    if not siblings:
        raise UnanswerableError(f"There is no other {spoken(column)} beside {', '.join(present)}.")
    return {column: siblings}


def _follows(rest: Remainder, pointers: str, column: str) -> bool:
    return any(stems(noun) & column_stems(column) for noun in re.findall(rf"(?i)\b(?:{pointers}) (\w+)", rest.text))
