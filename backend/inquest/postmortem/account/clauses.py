"""Splits an account into clauses, and tells what each one is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Role = Literal["symptom", "cause", "fix", "recovery", "noticed", "question", "aside"]


def _any(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b", re.IGNORECASE)


_BECAUSE = (
    r"(?:because|b/?c|co[sz]|cuz)(?: of)?|due to|owing to|thanks to|as a result of"
    r"|(?:caused|triggered|introduced|broken) by|traced (?:it |back )*to|(?:came|comes|was) down to"
    r"|(?:as|since)(?= (?:the|an?|our|its|we|some\w+|\S+ (?:was|were|had))\b(?! (?:morning|afternoon|evening|start)))"
)
_CAUSED = re.compile(
    r"\b(?:caused|causing|triggered|broke|breaking|led to|leading to|resulted in|resulting in|took (?:down|out)"
    r"|brought down|knocked out|made|making|(?:took|taking)(?= \S+ (?:down|out|offline|with it)\b))\b(?! by\b)",
    re.IGNORECASE,
)
_NEXT_EVENT = r"~?(?:\d\d?:\d\d|\d+\.\d+\.\d)[\w:]*(?: (?-i:[A-Z]{3,4}))?+ (?!(?:to|and|until|till?|[ap]m)\b)[a-z]"
"""A time or a version with words of its own, unlike the date or the end of a period that may follow a comma."""
_SENTENCE_END = re.compile(r"(?<![ap]\.m\.)(?<=[.!?])\s+|\s*[;\n]\s*|\s+(?:[-–—|]|--|->|→)\s+|—")
_DASH_OF_A_PERIOD = re.compile(rf"(?i)(?<=:\d\d )(?:->|[-–→])(?= \d\d?:\d\d)(?! {_NEXT_EVENT})")
_CLAUSE_END = re.compile(
    rf"(?<!\d),(?!\s*\d)\s*|,\s+(?=\D|{_NEXT_EVENT})|\s+(?=\([a-z]+ [a-z '’]+\)(?:,|$))"
    rf"|\s+(?=(?:{_BECAUSE}|after|when|once|following|so|but|then|until|till?|which"
    r"|and(?!\s+\d))\b(?! (?:about |around |~)?\d+(?: ?(?:min|h|[ap]m)|:\d\d|$|,)))",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"\"[^\"\n]*\"|“[^”\n]*”|`[^`\n]*`")
_TROUBLE = r"errors?|failures?|time ?outs|problems?|issues?|alerts?|[45]\w\ws"
_JOINER = re.compile(r"(?i)^(?:(?:and|so|but|then|which|also|[-*•])\s+)+")
_LABELS: dict[Role, str] = {
    "cause": r"(?:root |probable |likely |suspected )?cause|rca?|reason|why|trigger|culprit",
    "fix": r"fix(?:ed)?|mitigation|resolution|remediation|action(?: taken)?|solution",
    "recovery": r"end(?:ed)?|recover(?:y|ed)|resolved",
    "symptom": r"symptoms?|impact|start(?:ed)?|began|what(?: happened)?|issue|problem|incident|service|when|date",
    "noticed": r"detect(?:ed|ion)",
}
_DASHED_LABEL = re.compile(rf"(?im)(^|[.;,] )({'|'.join(_LABELS.values())}) [-–—] ")
_QUESTION = re.compile(r"(?i)\?$|^(?:why|how) (?:did|was|were|didn|wasn|many|much|long)")
IN_VAIN = _any(
    r"(?:did not|didn['’]?t) (?:help|work|fix|stick|hold|last)|no (?:effect|luck|joy|difference|help)|no change\W*$",
    r"only helped|helped (?:only|briefly|for)|did nothing",
)
RELAPSED = _any(
    rf"(?:{_TROUBLE}) (?:came back|returned(?! to| \d)|resumed|(?:started|began) again)",
    r"(?:but|then) (?:it|they) (?:came back|returned)|(?:failed|failing|broke|died|down|fell over) again",
)
_RULED_OUT = _any(
    IN_VAIN.pattern,
    r"(?:was|is|were)(?: not|n['’]t) (?:the|a|an|our|caused|due|because|related)",
    r"not (?:caused|due|because|related|the)|nothing to do with|unrelated|ruled out|red herring|thought it was",
    r"(?:at first|initially)(?: we)? (?:thought|suspected|blamed)|(?:first|initially) (?:thought|suspected|blamed)",
    r"(?:cause|reason) (?:is |was |still )*(?:unknown|unclear)|unknown cause",
    r"(?:do not|don['’]t) know|no idea|not sure",
)
_NAMES_A_CAUSE = _any(
    _BECAUSE, r"cause|culprit|blam\w+|at fault|turn(?:ed|s) out|we (?:think|believe|suspect)|(?:the )?reason"
)
_FIXED = _any(
    r"roll(?:ed|ing)?(?: [\w.-]+){0,3}[ -]?back|revert\w*|restart(?:ed|ing)?|reboot(?:ed|ing)?|bounc(?:ed|ing)",
    r"fail(?:ed|ing)?(?: it)?[ -]?over|fre(?:ed|eing)|clean(?:ed|ing)?[ -]?(?:up|out)|cleaned|clearing|cleared(?! up)",
    r"(?:delet|remov|purg|prun|truncat|rotat|resiz|increas|rais|doubl|scal|disabl|restor|replac|mitigat)(?:ed|ing)",
    r"(?:block|bann|renew|switch|patch|flush|drain|expand|extend|bump|pinn|fix|hotfix|redeploy|rerout)(?:ed|ing)",
    r"(?:put|brought|went|switched|set|changed)(?: \S+){0,3} back|re(?:built|created|-?enabled|-?added|issued)",
    r"(?:killed|cancell?ed) (?:it|the)|kicked|grew|undid|undone|promoted|back (?:on|to) v?\d+\.\d+",
    r"hot-?fix|(?:a|the) (?:fix|patch|workaround)|turn(?:ed|ing)(?: \S+){0,3} off|backed out|downgrad\w+",
)
_SURELY_FIXED = _any(r"(?:fixed|resolved|mitigated|solved|cured) (?:it|by|with|via|this|that|them)|the fix")
_IT_HELPED = re.compile(r"(?i)(?:th\w+ )?(?:(?:fixed|sorted|solved|cured|cleared) it|did the trick|worked|helped)$")
_RECOVERED = _any(
    r"recover\w*|back (?:to normal|up|online)|(?:came|come|coming|was|were) back|^back (?:at|by)|cleared up|subsided",
    rf"(?:it|they|all|{_TROUBLE}) went away",
    r"(?:stopped|ceased|ended|cleared|(?:was|were|is|all) over)"
    r"(?= *$| (?:at|by|around|about|right|shortly|soon|\d))|resolved",
    r"(?:fine|ok|okay|healthy|good|normal|green|stable|quiet)(?= *$| (?:again|now|since|ever|after|by|at|from))",
    r"all clear|(?:errors?|failures?|rate|latency|[45]\w\ws?) (?:disappeared|dropped|fell|vanished)|returned to normal",
    r"no (?:more|further) \w+|(?:worked|working) again|service (?:was )?restored",
)
_WORKS_AGAIN = _any(r"(?:through|flow\w+|passing|succeed\w+|load\w+|serving|could(?! not)(?: \w+){1,3}) again")
_NOTICED = _any(r"paged|alert(?:ed| fired)|noticed|detected|(?:was|were) told|got (?:a|the) (?:page|alert)")
_SHIPPED = _any(r"deploy\w*|releas\w+|ship\w+|roll(?:ed|ing)? ?out|push\w+|merg\w+|upgrad\w+|went (?:out|live)")
_WE_ACTED = re.compile(r"(?i)^(?:(?:until|at \S+(?: [A-Z]{3,4})?) )?(?:we|i|ops|on-?call|the team|sre) \w+")
_BEFELL = _any(r"saw|had|found|lost|ran out|hit|got|were|could(?: not|n['’]t)|(?:started|began) \w+ing")
FOUND_OUT = _any(
    r"found|reali[sz]ed|identified|traced|discovered|spotted|confirmed|looked|looking|investigat\w+|declared"
)
_SEQUENCE = re.compile(r"(?i)^(?:after|when|once|following)\b")
SYMPTOM_WORDS = _any(
    r"(?:HTTP )?[45](?:\d\d|xx)(?:s|ing)?|error\w*|exceptions?|fail(?:s|ed|ing|ures?)?|down|outage|unavailable",
    r"slow\w*|latency|time ?outs?|tim(?:ed|ing) out|crash\w*|degraded|broken|stuck|hung|hanging|stalled|rejected",
    r"could(?: not|n['’]?t)|can(?:not|['’]?t)|unable|(?:nobody|no[ -]one) could|stopped working|unreachable",
)


@dataclass(frozen=True)
class Clause:
    text: str
    role: Role
    is_sure: bool = False
    """A label or a connecting word gave the role, and not a guess from its verbs."""


def clauses_of(account: str) -> list[Clause]:
    clauses: list[Clause] = []
    for sentence in _split(_DASHED_LABEL.sub(r"\1\2: ", account), _SENTENCE_END):
        if _QUESTION.search(sentence) and clauses:
            clauses.append(Clause(sentence, "question"))
            continue
        label, sentence = _without_label(sentence.rstrip(".!"))
        previous: Role | None = None
        for part in _split(sentence, _CLAUSE_END):
            if RELAPSED.search(_unquoted(part)) and any(clause.role == "fix" for clause in clauses):
                clauses.append(Clause(part, "aside"))
                previous = "aside"
            elif text := re.sub(r"^\((.*)\)$", r"\1", _JOINER.sub("", part)):
                for clause in [Clause(text, label, True)] if label and not previous else _read(text, previous, clauses):
                    clauses.append(clause)
                    previous = clause.role
    return clauses


def _split(text: str, boundary: re.Pattern[str]) -> Iterator[str]:
    start = 0
    for found in boundary.finditer(_DASH_OF_A_PERIOD.sub(lambda dash: "x" * len(dash[0]), _unquoted(text))):
        yield from filter(None, [text[start : found.start()].strip()])
        start = found.end()
    yield from filter(None, [text[start:].strip()])


def _unquoted(text: str) -> str:
    """A quoted error message is one word: its commas and verbs are not the reporter's."""
    return _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), text)


def _without_label(sentence: str) -> tuple[Role | None, str]:
    for role, names in _LABELS.items():
        if found := re.match(rf"(?i)[-*•\s]*(?:{names})(?: time| at)?\s*[:=]\s*", sentence):
            return role, sentence[found.end() :]
    return None, sentence


def _read(text: str, previous: Role | None, earlier: list[Clause]) -> list[Clause]:
    words = _unquoted(text)
    caused = _CAUSED.search(words)
    if caused and not _RULED_OUT.search(words) and not _RECOVERED.search(words):
        cause, effect = text[: caused.start()].strip(), text[caused.end() :].strip()
        is_transitive = re.match(r"(?i)(?!(?:at|from|around|about|on|between|for|in|today|yesterday)\b)\w", effect)
        if is_transitive and cause:
            return [Clause(cause, "cause", True), Clause(effect, "symptom", True)]
        if is_transitive or not any(clause.role == "symptom" for clause in earlier):
            return [Clause(text, "symptom")]
    if role := _marked_role(words, previous):
        return [Clause(text, role, True)]
    return [Clause(text, _plain_role(words, previous, {clause.role for clause in earlier}))]


def _marked_role(text: str, previous: Role | None) -> Role | None:
    if _RULED_OUT.search(text):
        return "aside"
    if previous == "fix" and _IT_HELPED.match(text):
        return "recovery"
    if re.search(rf"(?i)\bbeen {SYMPTOM_WORDS.pattern} (?:since|for)\b", text) and not re.match(_BECAUSE, text):
        return "symptom"
    follows = bool(_SEQUENCE.match(text))
    if previous in ("recovery", "fix") and (follows or re.match(rf"(?i){_BECAUSE}", text)):
        if _FIXED.search(text) or _WE_ACTED.match(text.partition(" ")[2]):
            return "fix"
        return "recovery" if _RECOVERED.search(text) else "symptom" if SYMPTOM_WORDS.search(text) else "fix"
    if _SURELY_FIXED.search(text):
        return "fix"
    if _NAMES_A_CAUSE.search(text) or (follows and previous == "symptom" and not _RECOVERED.search(text)):
        return "cause"
    return None


def _plain_role(text: str, previous: Role | None, seen: set[Role]) -> Role:
    """Of a clause that no connecting word explains."""
    is_opening = "symptom" not in seen
    is_recovery = _RECOVERED.search(text) or (previous == "fix" and _WORKS_AGAIN.search(text))
    is_remedy = _FIXED.search(text) and not (is_recovery and re.search(r"(?i)\bback to normal|\bcleared", text))
    if is_remedy and not _is_mishap(text, is_opening) and not FOUND_OUT.search(text):
        return "fix"
    if is_recovery:
        return "recovery"
    if re.match(r"(?i)(?:until|till?) ", text):
        return "recovery" if re.match(r"(?i)\w+ (?:about |around |roughly |~)?(?:\d|noon|midnight)", text) else "fix"
    if _NOTICED.search(text) and not (is_opening and SYMPTOM_WORDS.search(text)):
        return "noticed"
    if is_opening:
        is_change = _SEQUENCE.match(text) or (_SHIPPED.search(text) and not SYMPTOM_WORDS.search(text))
        return "cause" if is_change else "symptom"
    if FOUND_OUT.search(text):
        return "cause"
    if _WE_ACTED.match(text) and not _BEFELL.search(text):
        return "cause" if _SHIPPED.search(text) and "cause" not in seen and "fix" not in seen else "fix"
    return previous if previous and previous != "aside" else "cause"


def _is_mishap(text: str, is_opening: bool) -> bool:
    """A pod that keeps restarting, or latency that increased, is nobody's remedy."""
    happened = re.search(r"(?i)\b(?:kept|keeps?|w(?:as|ere) restarting|(?:latency|errors?|rate|traffic) \w+ed)\b", text)
    return bool(happened or (is_opening and SYMPTOM_WORDS.search(text) and not _WE_ACTED.match(text)))
