"""Confidence: one formula, with the reason for each term."""

from inquest.agent.analyst.kinds.memory import ruled_out
from inquest.agent.case import CaseFile
from inquest.agent.conclusion import may_be_in_code
from inquest.analysis.words import stems
from inquest.domain.evidence import BACKGROUND_SOURCES
from inquest.domain.report import Confidence, RootCause, TermNote, Terms

TERMS = {
    "c": ("Source coverage", 0.25),
    "s": ("Evidence strength", 0.20),
    "v": ("Verification", 0.25),
    "h": ("Matching past incident", 0.10),
    "f": ("Proven fix", 0.20),
    "x": ("Contradicting evidence", -0.30),
}
_SOURCES_FOR_FULL_COVERAGE = 3
_QUOTES_FOR_FULL_STRENGTH = 4


def score(terms: Terms) -> float:
    total = sum(weight * getattr(terms, term) for term, (_, weight) in TERMS.items())
    return round(min(1.0, max(0.0, float(total))), 4)


def confidence_in(case: CaseFile, cause: RootCause) -> Confidence:
    evidence = case.cited(cause.evidence)
    sources = sorted({case.source_of(item) for item in evidence} - {"memory"})
    observed = sum(case.source_of(item) not in BACKGROUND_SOURCES for item in evidence)
    weighed = observed + (len(evidence) - observed) / 2
    findings = {
        "c": (len(sources) / _SOURCES_FOR_FULL_COVERAGE, f"The evidence comes from: {', '.join(sources)}."),
        "s": (
            weighed / _QUOTES_FOR_FULL_STRENGTH,
            f"Checked quotes: {len(evidence)}, of which observations: {observed}.",
        ),
        "v": _verification(cause),
        "h": _history(case, cause),
        "f": _fix(case, cause),
        "x": _contradiction(case, cause),
    }
    terms = Terms(**{term: round(min(1.0, value), 2) for term, (value, _) in findings.items()})
    notes = [
        TermNote(
            term=term, name=name, weight=weight, why=findings[term][1], applies=term != "f" or may_be_in_code(cause)
        )
        for term, (name, weight) in TERMS.items()
    ]
    return Confidence(score=score(terms), terms=terms, notes=notes)


def _verification(cause: RootCause) -> tuple[float, str]:
    if cause.standing != "reproduced":
        return 0.6, "Its predictions held, but it was not reproduced."
    return (
        (1, "Reproduced, and bisected to one commit.") if cause.commit else (0.8, "Reproduced, with no culprit commit.")
    )


def _history(case: CaseFile, cause: RootCause) -> tuple[float, str]:
    """A past incident counts when a person confirmed it and its cause, not merely its symptom, is the one found now."""
    found = stems(
        " ".join(
            [cause.summary, *(item.quote for item in case.cited(cause.evidence) if case.source_of(item) != "memory")]
        )
    )
    unlike = ruled_out(case, cause.commit)
    for past in case.survey.related:
        known = stems(past.cause)
        if past.confirmed and past.id not in unlike and known and len(known & found) >= len(known) / 2:
            return 1, f"The confirmed incident “{past.title}” had this cause."
    return 0, "No confirmed incident had this cause."


def _fix(case: CaseFile, cause: RootCause) -> tuple[float, str]:
    patch = case.lab.patch
    if not may_be_in_code(cause):
        return 0, "The cause lies outside the code, so there is nothing to patch."
    if patch and patch.kind == "fix":
        return 1, "The patch went from red to green, and the suite stayed green."
    return (
        0,
        f"The patch is {'a rollback' if patch.kind == 'rollback' else 'only partly verified'}."
        if patch
        else "No patch was proven.",
    )


def _contradiction(case: CaseFile, cause: RootCause) -> tuple[float, str]:
    chain = next(case.lineage(hypothesis) for hypothesis in case.hypotheses if hypothesis.id == cause.hypothesis)
    against = [item.id for link in chain for item in case.cited(link.evidence) if item.contradicts]
    return len(against) / 2, f"Against it: {', '.join(against)}." if against else "Nothing found speaks against it."
