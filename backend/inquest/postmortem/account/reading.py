"""The parts of an account, each in the reporter's own words."""

import re
from dataclasses import dataclass, field

from inquest.postmortem.account.clauses import FOUND_OUT, IN_VAIN, RELAPSED, SYMPTOM_WORDS, Clause, Role, clauses_of
from inquest.postmortem.account.clocks import minutes_on_the_dial
from inquest.postmortem.claims import Claim

_PREAMBLE = re.compile(
    r"(?i)^\W*(?:please )?(?:(?:write|draft|create|do)(?: up)? (?:an?|the) )?post-?mortem\b(?: for| on| of)?\W*"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:it|this|that|all|was|were|is|probably|likely|apparently|until|till?|once|when|after|following|as"
    r"|since|(?:because|b/?c|co[sz]|cuz)(?: of)?|due to|owing to|thanks to|as a result of"
    r"|(?:caused|triggered|fixed|resolved|mitigated) by"
    r"|(?:the )?(?:root )?(?:cause|culprit|reason|fix)|turn(?:ed|s) out(?: to be)?"
    r"|(?:we |i )?(?:think|believe|suspect|blame))[\s:]+)+"
)
_SUBJECT = re.compile(
    r"(?i)(?<![\w/.-])([a-z][\w-]+)(?: service| api| app| endpoint)?(?: (?:was|were|went|had|has|is|been|start\w*|began"
    r"|kept|to|threw|throwing|throw|return\w*|gave|giving|serv(?:ed|ing)|got|saw|answer\w+|with|requests|all|very"
    r"|http))* $"
)
_NO_NAMES = re.compile(
    r"(?i)(?:the|an?|our|we|it|they|users?|customers?|people|some|many|all|lots|of|and|with|was|were|had|got|saw"
    r"|from|at|on|in|utc|[ap]m|today|yesterday|everything|things|there|getting|seeing|intermittent|elevated|high|server"
    r"|internal|went|started|began|threw|returned|requests?)"
)
_DANGLING = re.compile(r"(?i)^(?:(?:it|this|that) (?:was|is)|right)$| (?:that|which|right|shortly|just|soon)$")
_UNDOES = re.compile(r"(?i)\bback\b|revert|restart|reboot|\bfix")
_PEOPLE = re.compile(r"(?i)\b(?:customers?|users?|people|nobody|no[ -]one|we)\b")
_STATE = re.compile(r"(?i)^[\w .-]+ (?:was|were|got) (?!affected|impacted|empty|blank)[a-z ]+$")
_DIAL, _LEAD_UP = 12 * 60, 3 * 60


@dataclass
class Account:
    text: str
    symptom: str = ""
    cause: str = ""
    fix: str = ""
    recovery: str = ""
    noticed: str = ""
    questions: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    """What was ruled out, tried in vain, or done after the recovery."""

    @property
    def subject(self) -> str | None:
        """What failed, as in "checkout threw 502s" or "502s on checkout"."""
        for symptom in SYMPTOM_WORDS.finditer(self.symptom):
            after = re.match(
                r"(?i)(?: errors)? (?:on|in|from) (?:the |our )?([a-z][\w-]+)", self.symptom[symptom.end() :]
            )
            for found in (_SUBJECT.search(self.symptom[: symptom.start()][-200:]), after):
                if found and not _NO_NAMES.fullmatch(found[1]) and not SYMPTOM_WORDS.fullmatch(found[1]):
                    return found[1]
        return None


def read_account(text: str) -> Account:
    clauses = clauses_of(_PREAMBLE.sub("", text))
    _set_attempts_aside(clauses)
    _sort_by_time(clauses)
    _set_follow_ups_aside(clauses)
    _find_cause_among_symptoms(clauses)

    def said(role: Role) -> str:
        return "; ".join(filter(None, (_DANGLING.sub("", clause.text) for clause in clauses if clause.role == role)))

    return Account(
        text=text,
        symptom=said("symptom"),
        cause=_LEAD_IN.sub("", said("cause")),
        fix=_LEAD_IN.sub("", said("fix")),
        recovery=said("recovery"),
        noticed=said("noticed"),
        questions=[clause.text for clause in clauses if clause.role == "question"],
        asides=[clause.text for clause in clauses if clause.role == "aside"],
    )


def _set_attempts_aside(clauses: list[Clause]) -> None:
    """What did not help is no fix. Nor is what helped for a while, if something else was done later."""
    for at in reversed(range(1, len(clauses))):
        is_redone = any(clause.role == "fix" for clause in clauses[at:])
        outcome = clauses[at].text
        if IN_VAIN.match(re.sub(r"(?i)^(?:it|that|this|made|had|with) ", "", outcome)):
            if clauses[at - 1].role == "fix":
                clauses[at - 1 : at + 1] = [Clause(f"{clauses[at - 1].text}, {outcome}", "aside")]
        elif is_redone and RELAPSED.search(outcome):
            clauses[:at] = [Clause(c.text, "aside") if c.role in ("fix", "recovery") else c for c in clauses[:at]]


def _set_follow_ups_aside(clauses: list[Clause]) -> None:
    """In "rolled back at 14:50 and it recovered; shipped a patch at 17:00" it is the rollback that is to be checked."""
    dated = [at for at, c in enumerate(clauses) if c.role == "fix" and minutes_on_the_dial(c.text) is not None]
    for at in dated[1:]:
        if any(clause.role == "recovery" for clause in clauses[dated[0] : at]):
            clauses[at] = Clause(clauses[at].text, "aside")


def _sort_by_time(clauses: list[Clause]) -> None:
    """No list of verbs is complete. What was done during the trouble is its fix, and what before it, its cause."""
    times = {at: time for at, clause in enumerate(clauses) if (time := minutes_on_the_dial(clause.text)) is not None}
    opening = next((at for role in ("symptom", "cause") for at in times if clauses[at].role == role), None)
    if opening is None:
        # As in "the cache was flushed at 14:04, which slowed the API; we added replicas at 14:50".
        acts = [at for at in times if clauses[at].role == "fix"]
        if len(acts) > 1 and any(clause.role == "symptom" for clause in clauses[acts[0] : acts[-1]]):
            clauses[acts[0]] = Clause(clauses[acts[0]].text, "cause")
        return
    later = [at for at, time in times.items() if 0 < (time - times[opening]) % _DIAL < _DIAL - _LEAD_UP]
    fixes = [at for at, clause in enumerate(clauses) if clause.role == "fix"]
    for at in fixes:
        is_superseded = at < fixes[-1] and fixes[-1] in later and not _UNDOES.search(clauses[at].text)
        is_earlier = at in times and at not in later and at < opening
        if not clauses[at].is_sure and (is_earlier or (is_superseded and at not in later)):
            clauses[at] = Clause(clauses[at].text, "cause")
    if not set(fixes) & set(later):
        for at in [at for at in later if at > opening and _may_be_remedy(clauses[at])][-1:]:
            clauses[at] = Clause(clauses[at].text, "fix")


def _may_be_remedy(clause: Clause) -> bool:
    is_trouble = clause.role == "symptom" and SYMPTOM_WORDS.search(clause.text)
    return clause.role in ("symptom", "cause") and not (clause.is_sure or is_trouble or FOUND_OUT.search(clause.text))


def _find_cause_among_symptoms(clauses: list[Clause]) -> None:
    """In "the disk filled up and uploads failed" no word marks the cause, but only one clause is about users."""
    symptoms = [position for position, clause in enumerate(clauses) if clause.role == "symptom"]
    if any(clause.role == "cause" for clause in clauses):
        return
    # Whoever rolls a release back has named a cause, and "everything timed out" is not another.
    is_implied = any(clause.role == "fix" and "release" in Claim(clause.text).concepts for clause in clauses)
    ranked = sorted((_signs_of_a_cause(clauses[position].text, is_implied), position) for position in symptoms)
    for signs, position in ranked[1:]:
        if any(signs):
            clauses[position] = Clause(clauses[position].text, "cause")


def _signs_of_a_cause(text: str, is_implied: bool) -> tuple[bool, ...]:
    """The strongest first."""
    claim = Claim(text)
    is_specific = bool(claim.mechanisms or claim.releases)
    names_a_system = bool(claim.components) and not _PEOPLE.search(text)
    is_diagnosis = claim.concepts or (_STATE.search(text) and not (_PEOPLE.search(text) or SYMPTOM_WORDS.search(text)))
    is_possible = names_a_system or bool(claim.concepts - {"dependency"} if is_implied else is_diagnosis)
    return is_specific, names_a_system, is_possible and not SYMPTOM_WORDS.search(text), is_possible
