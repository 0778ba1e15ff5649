"""Tries to refute each open hypothesis. The reasoner judges; code has the last word."""

from concurrent.futures import ThreadPoolExecutor

from inquest.agent.checks import judge_by_checks
from inquest.agent.conclusion import CAUSE_STRENGTH, leading_chain, objection_to, summary_of
from inquest.agent.reasoner import Judgement
from inquest.agent.run import MAX_PARALLEL_CALLS, Run
from inquest.domain.events import HypothesisChanged, PhaseStarted, ProvisionalDiagnosis
from inquest.domain.evidence import Hypothesis, Receipt
from inquest.domain.masking import mask


def verify(run: Run) -> str:
    run.emit(PhaseStarted(phase="verify"))
    case = run.case
    pending = [hypothesis for hypothesis in case.hypotheses if hypothesis.verdict == "open"]
    answers = iter(run.call([check.call for hypothesis in pending for check in hypothesis.checks]))
    receipts = [[next(answers).receipt for _ in hypothesis.checks] for hypothesis in pending]

    def judge(hypothesis: Hypothesis, its_receipts: list[Receipt]) -> Judgement:
        return run.reasoner.judge(case, hypothesis, its_receipts)

    with ThreadPoolExecutor(MAX_PARALLEL_CALLS) as threads:
        judgements = list(threads.map(judge, pending, receipts))
    # A model's causes first: only one that stands can displace the analyst's.
    judged = sorted(zip(pending, judgements, receipts, strict=True), key=lambda each: each[0].origin != "model")
    for hypothesis, judgement, its_receipts in judged:
        _settle(run, hypothesis, judgement, judge_by_checks(hypothesis, its_receipts))

    if _deserves_another_round(run, pending):
        return "plan"
    _announce(run)
    return "reproduce"


def _settle(run: Run, hypothesis: Hypothesis, opinion: Judgement, checked: Judgement) -> None:
    """`checked` is what the hypothesis's own checks showed. Only a cause that stands can outweigh it."""
    if opinion.verdict == "refuted" and hypothesis.origin != "model" and not _has_a_rival(run, hypothesis):
        opinion = checked
    hypothesis.evidence = run.cite([*hypothesis.quotes, *checked.quotes, *opinion.quotes])
    hypothesis.verdict, hypothesis.reason = opinion.verdict, mask(opinion.reason)
    if hypothesis.verdict == "supported" and (objection := objection_to(run.case, hypothesis)):
        hypothesis.verdict, hypothesis.reason = "unknown", objection
    hypothesis.quotes = []
    run.emit(HypothesisChanged(hypothesis=hypothesis))


def _has_a_rival(run: Run, hypothesis: Hypothesis) -> bool:
    rivals = [h for h in run.case.hypotheses if h.origin == "model" and hypothesis not in run.case.lineage(h)]
    return any(rival.verdict == "supported" and rival.strength >= CAUSE_STRENGTH for rival in rivals)


def _deserves_another_round(run: Run, judged: list[Hypothesis]) -> bool:
    case = run.case
    if len(run.journal.hints()) > len(case.hints):
        return True
    if case.round - case.rounds_before_hint >= run.workspace.config.limits.rounds or run.is_out_of_time:
        return False
    has_deeper_why = any(hypothesis.commit is None for hypothesis in case.unexplained)
    has_proposed = any(hypothesis.origin == "model" for hypothesis in judged)
    was_weak = has_proposed and not case.awaits_lab and not leading_chain(case) and case.round == 1
    return has_deeper_why or was_weak


def _announce(run: Run) -> None:
    """The engineer gets the best answer so far before the lab starts."""
    case = run.case
    if chain := leading_chain(case):
        mitigation = next((link.mitigation for link in reversed(chain) if link.mitigation), "")
        run.emit(ProvisionalDiagnosis(summary=summary_of(chain), mitigation=mitigation))
    elif case.survey.suspects and (seen := [h for h in case.hypotheses if h.verdict == "supported"]):
        first = case.survey.suspects[0]
        summary = f"{seen[0].claim} The first suspect, unproven, is {(first.commit or '')[:8]} “{first.subject}”."
        healthy = case.survey.healthy_revision
        mitigation = f"If it cannot wait, roll back to the last healthy release, {healthy[:8]}." if healthy else ""
        run.emit(ProvisionalDiagnosis(summary=summary, mitigation=mitigation))
