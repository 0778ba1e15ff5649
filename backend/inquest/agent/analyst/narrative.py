"""The analyst's account of a case, written from templates."""

from inquest.agent.case import CaseFile
from inquest.agent.conclusion import leading_chain, may_be_in_code
from inquest.agent.health import doubts_about_health
from inquest.agent.reasoner import Narrative
from inquest.domain.evidence import Hypothesis
from inquest.domain.report import Sentence
from inquest.reports.wording import proof_in_words

_ASK_FOR_REPO = "Pass --repo, so that the code and its history can be examined."


def narrate(case: CaseFile) -> Narrative:
    if case.outcome == "no_fault":
        advice = "If users still see it, name the route or the time, or add the source where it shows."
        return Narrative(
            sentences=[_sentence(case, h) for h in case.hypotheses if h.origin == "health"], next_steps=[advice]
        )
    if chain := leading_chain(case):
        return Narrative(sentences=_account(case, chain), next_steps=_remedies(case, chain))
    seen = [h for h in case.hypotheses if h.verdict == "supported"]
    return Narrative(sentences=[_sentence(case, hypothesis) for hypothesis in seen[:4]], next_steps=_handover(case))


def _account(case: CaseFile, chain: list[Hypothesis]) -> list[Sentence]:
    """What was seen, how it was reproduced, what caused it, and what cures it."""
    sentences = [_sentence(case, link) for link in chain]
    if chain[-1].origin != "lab":
        return sentences + _beside(case, chain)
    cause = sentences.pop()
    tools = {item.id: receipt.tool for item in case.cited(cause.evidence) if (receipt := case.receipt(item.receipt))}
    reproduced = [
        Sentence(text=item.claim, evidence=[item.id])
        for item in case.cited(cause.evidence)
        if tools[item.id] == "reproduce"
    ]
    proofs = [name for name in cause.evidence if tools[name] == "prove"]
    proven = [Sentence(text=proof_in_words(case.lab.patch), evidence=proofs)] if case.lab.patch and proofs else []
    cause.evidence = [name for name in cause.evidence if tools[name] not in ("reproduce", "prove")]
    return [*sentences, *reproduced[:1], cause, *reproduced[1:], *proven]


def _beside(case: CaseFile, chain: list[Hypothesis]) -> list[Sentence]:
    """What else went wrong, which is often how the cause reached the users."""
    others = [h for h in case.hypotheses if h.verdict == "supported" and h.origin == "analyst" and not h.parent]
    shown = [_sentence(case, other) for other in others if other not in chain][:2]
    return [sentence.model_copy(update={"text": f"Also seen: {sentence.text}"}) for sentence in shown]


def _sentence(case: CaseFile, hypothesis: Hypothesis) -> Sentence:
    evidence = [item.id for item in case.cited(hypothesis.evidence) if not item.contradicts]
    is_seen = hypothesis.origin in ("lab", "health") or (hypothesis.kind == "other" and hypothesis.origin == "analyst")
    return Sentence(text=hypothesis.claim, evidence=evidence, kind="fact" if is_seen else "inference")


def _remedies(case: CaseFile, chain: list[Hypothesis]) -> list[str]:
    lab, patch = case.lab, case.lab.patch
    if lab.already_fixed_at:
        return [f"Deploy {lab.already_fixed_at[:8]} or later: the fix is already on the main branch."]
    if patch:
        step = {
            "fix": "Review the fix below, and approve it.",
            "rollback": "The rollback cures it but takes back more than the fault; approve it, or fix forward.",
            "partly_verified": "Run the whole suite on the patch below before you merge it.",
        }[patch.kind]
        return [step, *patch.warnings]
    steps = [link.mitigation for link in reversed(chain) if link.mitigation]
    if lab.reproduction:
        return [*steps[:1], "Start from the failing test in this report."]
    is_in_code = case.root_cause is not None and may_be_in_code(case.root_cause)
    if is_in_code and not case.revision and not steps:
        return [_ASK_FOR_REPO]
    return list(dict.fromkeys(steps + (lab.advice if is_in_code else [])))


def _handover(case: CaseFile) -> list[str]:
    """Where a person should go on."""
    has_failure = any(hypothesis.verdict == "supported" for hypothesis in case.hypotheses)
    steps = [
        f"Look at {suspect.commit[:8]} “{suspect.subject}” (unproven): git show {suspect.commit[:12]}"
        for suspect in case.survey.suspects[:2]
        if suspect.commit and (has_failure or suspect.score >= 0.25)
    ]
    if case.lab.script_unanswered:
        return ["Get the --repro script to run to a result, as the gaps explain, and investigate again.", *steps]
    steps += case.lab.advice
    if case.revision and not case.lab.advice:
        steps.append("Pass --repro a script that fails while the fault is there, so that it can be bisected.")
    if not case.revision:
        steps.append(_ASK_FOR_REPO)
    if not has_failure:
        return [f"{doubt} Add the data that would show it." for doubt in doubts_about_health(case)[:1]] + steps
    if not case.survey.telemetry and not case.lab.reproduction:
        steps.append("Add --metrics, --traces or the logs of the hosts and services that it depends on.")
    return steps
