"""Which of a question's restrictions is the part in "what share of…", the rest being the whole."""

import re

from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.names import Mention
from inquest.ask.reading.quantities import Quantity
from inquest.ask.reading.remainder import Remainder
from inquest.domain.ask import Scope

_VERB = re.compile(r"(?i)\b(?:is|are|was|were|came|comes?|had|has|have|got|went|took|did)\b")


def is_the_part(rest: Remainder, quantity: Quantity) -> bool:
    """In "what share of trips were late", the late trips are the part, and all trips are the whole."""
    verb = _VERB.search(rest.text, _cue(rest).end())
    return verb is not None and quantity.end > verb.end() and rest.has(rf"(?:{english.SHARE}) of")


def take_part(rest: Remainder, mentions: list[Mention], named: Scope) -> Scope:
    """Moves the part out of `named`. It follows the verb ("were urgent"), or else the word that asks for a share."""
    cue = _cue(rest)
    filters = sorted((each for each in mentions if each.kind in ("value", "flag")), key=lambda each: each.start)
    verb = _VERB.search(rest.text, cue.end())
    adjoining = [each for each in filters if rest.text[each.end : cue.start()] in (" ", "'s ")]
    after_verb = [each for each in filters if verb and each.start > verb.start()]
    has_other_part = bool(named.bounds or (verb and not after_verb and (named.hours or named.weekdays)))
    candidates = adjoining or after_verb or [each for each in filters if each.start > cue.start()] or filters
    part = Scope()
    if cue[0].lower() == "rate" and not adjoining and not rest.has("rate of"):
        return part
    if candidates and (adjoining or not has_other_part):
        name = candidates[0].name
        part.values = {name: named.values.pop(name)} if name in named.values else {}
        part.flags = {name: named.flags.pop(name)} if name in named.flags else {}
    elif named.bounds:
        part.bounds, named.bounds = named.bounds, []
    else:
        part.hours, part.weekdays, named.hours, named.weekdays = named.hours, named.weekdays, [], []
    return part


def _cue(rest: Remainder) -> re.Match[str]:
    return next(re.finditer(rf"(?i)(?<!\w)(?:{english.SHARE})(?!\w)", rest.text))
