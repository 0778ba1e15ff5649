"""A change to code, configuration or schema, and the errors that call for one."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.kinds.dependency import failure_in
from inquest.agent.analyst.shifts import shifts_of
from inquest.agent.analyst.symptoms import Symptom, symptoms_of
from inquest.agent.case import CaseFile
from inquest.analysis.words import stems
from inquest.domain.changes import Suspect
from inquest.domain.evidence import Check, Hypothesis, Lead, Quote, ToolCall

_SYMPTOMS_FOLLOWED = 3
_SUSPECTS_FOLLOWED = 3


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    symptoms = symptoms_of(case)
    if parent is None:
        counted = any(shift.kind == "errors" for shift in shifts_of(case))
        for symptom in [s for s in symptoms if not (counted and s.is_access_line)][:_SYMPTOMS_FOLLOWED]:
            if not failure_in(symptom):
                yield _error(case, symptom)
    elif parent is _first_observation(case):
        for suspect in case.survey.suspects[:_SUSPECTS_FOLLOWED]:
            yield _commit(case, suspect, parent)


def _first_observation(case: CaseFile) -> Hypothesis | None:
    """Suspects were ranked by the likeliest symptom, so they hang under it."""
    roots = [h for h in case.hypotheses if h.verdict == "supported" and not h.parent and h.origin == "analyst"]
    likeliest = [symptom.pattern.id for symptom in symptoms_of(case)[:1]]
    return next(iter([root for root in roots if root.pattern in likeliest] or roots), None)


def _error(case: CaseFile, symptom: Symptom) -> Lead:
    """An error is only a symptom, unless it came first, from no code at hand, and says more than was reported."""
    frames = symptom.stack.frames if symptom.stack else []
    where = f" in {frames[-1].function}()" if frames and frames[-1].function.isidentifier() else ""
    who = symptom.service or "The service"
    said = symptom.headline if symptom.stack else symptom.text.replace("\n", ": ")[:280]
    claim = f"{who} logs “{said}”{where}, {symptom.extent}."
    times = [other.began for other in symptoms_of(case) if other.began and not other.is_over]
    gives_reason = len(stems(symptom.text.replace("\n", ": ").partition(": ")[2])) >= 3
    needs_no_rival = gives_reason and symptom.count >= 3 and not frames and not case.revision
    came_first = (len(times) > 1 or needs_no_rival) and symptom.began == min(times, default=None)
    is_grave = symptom.pattern.level in ("error", "critical")
    says_more = len(stems(said) - stems(case.incident.description)) >= 3
    says_more &= "status" not in symptom.pattern.example.fields
    explains = (
        came_first and is_grave and says_more and symptom.pattern.novelty == "new" and not (frames and case.revision)
    )
    return symptom.lead("other", claim, 0.47 if explains else 0.3)


def _commit(case: CaseFile, suspect: Suspect, parent: Hypothesis) -> Lead:
    sha = suspect.commit or ""
    name = f"Commit {sha[:8]} “{suspect.subject}”"
    # A failing call raises on whichever line makes it, so having touched that line proves nothing.
    is_tied = suspect.tied and (parent.kind == "other" or any("which the error names" in r for r in suspect.reasons))
    if not is_tied:
        return Lead(
            claim=f"{name} caused it.",
            kind="change",
            commit=sha,
            files=suspect.files,
            strength=0.2,
            prediction="The failure begins at this commit, and reverting it cures it.",
        )
    call = ToolCall(
        tool="show_diff", arguments={"commit": sha, "path": suspect.files[0]}, reason=f"Read what {sha[:8]} changed"
    )
    changed = "|".join(re.escape(line.strip()) for line in suspect.quotes) or r"^\+(?!\+\+).*\w"
    return Lead(
        claim=f"{name} caused it: {', and '.join(suspect.reasons[:2])}.",
        kind="change",
        prediction="Its diff holds the line that fails, or the name in the error.",
        service=suspect.service,
        commit=sha,
        files=suspect.files,
        strength=0.82 + suspect.score / 10,
        mitigation=f"Roll back to a release without {sha[:8]}.",
        quotes=[
            Quote(
                receipt=case.survey.receipts["rank_commits"],
                text=suspect.reasons[0],
                claim="The history ties it to the failure.",
            )
        ],
        checks=[Check(call=call, pattern=changed, claim=f"The line that {sha[:8]} changed.")],
    )
