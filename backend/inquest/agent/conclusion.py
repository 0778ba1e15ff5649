"""Decides the outcome. A model may propose; only this code concludes."""

import re

from inquest.agent.analyst.symptoms import background_of
from inquest.agent.case import CaseFile
from inquest.agent.health import doubts_about_health
from inquest.analysis.words import identifiers
from inquest.domain.evidence import BACKGROUND_SOURCES, Hypothesis
from inquest.domain.report import Outcome, RootCause

CAUSE_STRENGTH = 0.5
"""Below this, a supported hypothesis describes the symptom and does not explain it."""


def leading_chain(case: CaseFile) -> list[Hypothesis]:
    """The best line of supported hypotheses, from the first cause down to the deepest answer to "why?"."""
    chains = [case.lineage(hypothesis) for hypothesis in case.hypotheses]
    supported = [chain for chain in chains if all(link.verdict == "supported" for link in chain)]
    best = max(supported, key=_rank, default=[])
    return best if best and _strength(best) >= CAUSE_STRENGTH else []


def summary_of(chain: list[Hypothesis]) -> str:
    links = chain[-1:] if chain[-1].origin == "lab" else chain
    return " ".join(link.claim for link in links)


def conclude(case: CaseFile) -> tuple[Outcome, RootCause | None]:
    chain = leading_chain(case)
    if not chain:
        return ("inconclusive" if doubts_about_health(case) else "no_fault"), None
    deepest_first = chain[::-1]
    cause = chain[-1]
    evidence = case.cited([name for link in chain for name in link.evidence])
    return "root_cause", RootCause(
        summary=summary_of(chain),
        standing="reproduced" if cause.origin == "lab" else "corroborated",
        service=next((link.service for link in deepest_first if link.service), case.service),
        commit=next((link.commit for link in deepest_first if link.commit), None),
        files=list(dict.fromkeys(file for link in deepest_first for file in link.files))[:3],
        evidence=[item.id for item in evidence if not item.contradicts],
        kind=cause.kind,
        severity=next((link.severity for link in chain if link.severity), "medium"),
        subjects={role: name for link in chain for role, name in link.subjects.items()},
        hypothesis=cause.id,
    )


def may_be_in_code(cause: RootCause) -> bool:
    """False for causes that no patch could cure, such as a full disk or another team's outage."""
    is_leakable = cause.subjects.get("resource") in ("connections", "locks", "files", "threads")
    return cause.kind in ("change", "other") or is_leakable


def objection_to(case: CaseFile, hypothesis: Hypothesis) -> str | None:
    """Why true quotes do not make this hypothesis a cause."""
    evidence = [item for item in case.cited(hypothesis.evidence) if not item.contradicts]
    observed = [item.quote for item in evidence if case.source_of(item) not in BACKGROUND_SOURCES]
    if not evidence:
        return "No quote for it stands in a receipt."
    if hypothesis.commit and not _is_tied(case, hypothesis, observed):
        return "Only a suspect: nothing ties its changed lines to the failure."
    if hypothesis.parent or hypothesis.commit or (hypothesis.origin == "hint" and hypothesis.strength < CAUSE_STRENGTH):
        return None
    if not observed:
        return "Nothing observed in production shows it."
    if hypothesis.origin != "analyst" and all(_is_background(case, quote) for quote in observed):
        return "What it rests on was there before the trouble, at the same rate."
    if hypothesis.origin == "model" and not doubts_about_health(case):
        return "The data cover the time in question and show nothing new."
    return None


def _rank(chain: list[Hypothesis]) -> list[tuple[float, ...]]:
    """A cause that code established comes first, so a model's links can lengthen its chain but not replace it."""
    established = [link for link in chain if link.origin != "model"]
    return [
        (_strength(links), len(links), links[-1].strength) if links and _strength(links) >= CAUSE_STRENGTH else ()
        for links in (established, chain)
    ]


def _strength(chain: list[Hypothesis]) -> float:
    return max(link.strength if link.origin == "lab" else min(link.strength, 0.95) for link in chain)


def _is_tied(case: CaseFile, hypothesis: Hypothesis, observed: list[str]) -> bool:
    if any(suspect.commit == hypothesis.commit and suspect.tied for suspect in case.survey.suspects):
        return hypothesis.origin == "analyst" or not _has_outside_cause(case)
    if hypothesis.origin == "analyst" or _has_outside_cause(case):
        return False
    diffs = [
        r.output for r in case.receipts if r.tool == "show_diff" and r.output.startswith((hypothesis.commit or "")[:12])
    ]
    changed = [line for diff in diffs for line in re.findall(r"^[+-](?![+-]).*", diff, re.MULTILINE)]
    quoted = [item.quote for item in case.cited(hypothesis.evidence) if any(item.quote in diff for diff in diffs)]
    failing = " ".join(quote for quote in observed if not _is_background(case, quote))
    return bool(identifiers(" ".join(changed)) & identifiers(" ".join(quoted)) & identifiers(failing))


def _has_outside_cause(case: CaseFile) -> bool:
    return any(h.verdict == "supported" and h.kind in ("dependency", "traffic") for h in case.hypotheses)


def _is_background(case: CaseFile, quote: str) -> bool:
    constant_words = [set(re.findall(r"[A-Za-z]{3,}", re.sub(r"<\S*?>", "", p.template))) for p in background_of(case)]
    return any(words and all(word in quote for word in words) for words in constant_words)
