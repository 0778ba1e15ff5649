"""To pass over a word of a question is to answer another one, so each word must be accounted for."""

import re

from inquest.ask import meanings
from inquest.ask.reading import vocabulary as english
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.reading.said import Said
from inquest.ask.words import stems
from inquest.domain.ask import Focus

_TOKEN = re.compile(r"[^\W_](?:[\w-]*[^\W_])?|[<>=≥≤≠]")
_BEFORE_A_NOUN = (
    r"the|an?|its|their|our|s|of|in|at|for|from|on|by|about|with|among|did|does|is|was|were|are|has|had|many|much"
    r"|which|what|and|or|vs|than"
)
_ASIDE = re.compile(
    rf"(?i)(?:^|(?<=[.?!] ))(?:i|we|my|hi|hey|hello|thanks|sorry)\b[^.?!{Remainder.BLANK}\d]*[.!](?= \S)"
)
_LOGIC = stems("not except without excluding unless least above below under less fewer last past first second per")


def account_for_every_word(said: Said, focus: Focus, prose: str) -> list[str]:
    rest, known = said.rest, _words_that_go_without_saying(said, focus)
    asks_why = focus.view != "figures" or rest.has(english.WHAT_HAPPENED)
    names_no_figure = not (said.quantities or said.counts or said.functions)
    is_open = asks_why or (names_no_figure and rest.has(english.HOW_DID_IT_GO))
    known |= english.SMALL_TALK if is_open or (names_no_figure and not rest.has("^what(?! about)")) else set()
    is_side_by_side = said.baseline or focus.measures[1:] or any(each[1:] for each in said.named.values.values())
    if is_side_by_side or asks_why:
        known |= stems("more less fewer few exceed beat above below under")
    elif rest.has("high(?:er)?|low(?:er)?|than") and not rest.has("how (?:high|low)") and not is_open:
        raise UnanswerableError("Say what to compare it with: a number, a period or another segment.")
    return _check(rest, known, stems(prose) if is_open else None)


def _words_that_go_without_saying(said: Said, focus: Focus) -> set[str]:
    """The word "time" adds nothing to a duration, but "delivery time" is not the number of deliveries."""
    metrics = [each.metric for each in said.quantities]
    known = [said.sheet.table.name, *(each.name for each in focus.measures), "many performance well problem issue"]
    known += ["who"] * bool(focus.group) + ["rate percent share proportion fraction ratio"] * bool(focus.measures)
    known += ["weighted"] * any("weighted_avg" in each.sql for each in metrics)
    known += ["time"] * any(each.weight is not None and each.higher_is_worse for each in metrics)
    known += ["value amount"] * any(each.weight or stems(each.name) & meanings.MONEY for each in metrics)
    return stems(" ".join(known)) | (english.TRADE if metrics or said.splits.counted else set())


def _check(rest: Remainder, known: set[str], background: set[str] | None) -> list[str]:
    """`background` is given for an open question: it holds the playbook's words. There a verb or an adjective, as
    in "why did it tank", may be unknown, and is returned in a note. A question for a figure allows none."""
    text = _ASIDE.sub(lambda aside: " " * len(aside[0]), rest.text)
    text = re.sub(rf"(?i)\b(?:{english.CUES}|{english.IDIOMS})\b", lambda cue: rest.BLANK * len(cue[0]), text)
    passed_over = []
    for token in _TOKEN.finditer(text):
        word, named = token[0], stems(token[0])
        if named and named <= english.COMMON | known:
            continue
        if background is None or not named or named & _LOGIC or re.search(r"\d", word):
            raise _not_understood(word)
        is_name = word[0].isupper() and re.search(r"[^.?!:] $", text[: token.start()])
        is_noun = rest.before(token.start(), _BEFORE_A_NOUN) or named & meanings.MEASURABLE
        if is_name or (is_noun and not named <= background):
            raise _not_understood(word)
        passed_over.append(word)
    return [f"These words played no part: {', '.join(passed_over[:10])}."] if passed_over else []


def _not_understood(word: str) -> UnanswerableError:
    return UnanswerableError(f'I find no "{word[:40]}" in the data, and do not know what to do with it.')
