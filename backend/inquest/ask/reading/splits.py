"""What a question does with the columns and units of time that it names: split by one, count one, point at one."""

import re
from dataclasses import dataclass, field

from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.names import Mention
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.sheet import Sheet
from inquest.ask.words import spoken

_UNITS = {
    "weekday": (r"weekdays?|days? of (?:the )?week", ""),
    "hour": (r"hours?(?: of (?:the )?day)?|times? of (?:the )?day|(?<=what )time", "|hourly|timeline"),
    "day": (r"days?|dates?", "|daily"),
    "week": (r"weeks?", "|weekly"),
    "month": (r"months?", "|monthly"),
    "quarter": (r"quarters?", "|quarterly"),
    "year": (r"years?", "|yearly|annual(?:ly)?"),
}
_COUNTING = rf"(?:{english.HOW_MANY})(?: different| distinct| unique)?|distinct|unique"
_SPLITTING = "|".join([r"by(?: the)?|per|each|every|which|what|problem|bad|good", *english.RANKS.values()])


@dataclass
class Splits:
    keys: list[str] = field(default_factory=list)
    rates: list[str] = field(default_factory=list)
    """Those of the keys that an average may be divided by: "per day", "daily"."""
    across: list[str] = field(default_factory=list)
    """ "Across all stores" asks for a split only if nothing else does."""
    counted: str | None = None
    pointed_at: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)


def take_splits(rest: Remainder, sheet: Sheet, mentions: list[Mention]) -> Splits:
    splits = Splits()
    for unit, (noun, adjectives) in _UNITS.items():
        counted = rest.take(rf"(?:{_COUNTING}) (?:{noun})")
        pattern = rf"(?:{noun})[ -](?:by|to|after)[ -](?:{noun})|(?:one|an?) (?:{noun}) at a time|"
        pattern += rf"(?:{noun}).?wise{adjectives}|per[ -](?:{noun})"
        written = [found[0].lower() for found in rest.take(pattern)]
        for found in re.finditer(rf"(?i)\b(?:{noun})\b", rest.text):
            if rest.before(found.start(), rf"(?:{_SPLITTING})(?: {rest.BLANK}+)?") and unit in sheet.times:
                written.append(found[0])
                rest.blank(*found.span())
        if (counted or written) and (unit not in sheet.times or (sheet.grain != "day" and unit in ("day", "weekday"))):
            raise UnanswerableError(f"{sheet.table.name} cannot be split by {unit}.")
        splits.counted = unit if counted else splits.counted
        splits.keys += [unit] if written else []
        splits.rates += [unit] if any(each.startswith("per") or each.endswith("ly") for each in written) else []
    for mention in mentions:
        if mention.kind == "column":
            _place(splits, rest, mention, [each for each in mentions if each.kind == "value"])
    if not splits.keys and sheet.days and rest.take(r"trend\w*|over time"):
        splits.keys.append(sheet.grain)
    splits.keys = list(dict.fromkeys(splits.keys))
    return splits


def _place(splits: Splits, rest: Remainder, mention: Mention, values: list[Mention]) -> None:
    column, start = mention.name, mention.start
    is_plural = rest.question[start : mention.end].lower().endswith("s") and not column.lower().endswith("s")
    is_ranked = rest.has("|".join(english.RANKS.values()))
    own = [each for each in values if each.name == column and not each.is_negated]
    is_beside_a_value = any(each.end + 1 == start or each.start - 1 == mention.end for each in values)
    if rest.take_before(start, _COUNTING) or rest.before(start, rf"(?:{_COUNTING}) {rest.BLANK}+"):
        splits.counted = column
    elif rest.before(start, "(?:an)?other"):
        splits.others.append(column)
    elif rest.take_before(start, "per"):
        splits.keys.append(column)
        splits.rates.append(column)
    elif rest.before(start, "by|each|every|which|what"):
        splits.keys.append(column)
    elif own or (is_beside_a_value and not is_plural):
        return
    elif not is_plural and rest.before(start, "that|this|same" if is_ranked else "that|this|same|the|its"):
        splits.pointed_at.append(column)
    elif rest.before(start, "(?:across|all)(?: the| our| its)?"):
        splits.across.append(column)
    else:
        splits.keys.append(column)


def only_key(splits: Splits, sheet: Sheet) -> str | None:
    if len(splits.keys) > 1:
        raise UnanswerableError(f"I split by one thing at a time; ask by {' or by '.join(map(spoken, splits.keys))}.")
    key = next(iter(splits.keys + splits.across), None)
    if key and key not in {*sheet.segments, *sheet.times}:
        raise UnanswerableError(f"{spoken(key)} has too many values to split by.")
    return key
