"""Tries to refute each open hypothesis. The reasoner judges; code has the last word."""

from concurrent.futures import ThreadPoolExecutor

from inquest.agent.checks import judge_by_checks
from inquest.agent.conclusion import leading_chain, objection_to, summary_of
from inquest.agent.nodes.reasoning import founded_quotes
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
    for hypothesis, judgement, its_receipts in zip(pending, judgements, receipts, strict=True):
        _settle(run, hypothesis, judgement, judge_by_checks(hypothesis, its_receipts))

    if _deserves_another_round(run, pending):
        return "plan"
    _announce(run)
    return "reproduce"


def _settle(run: Run, hypothesis: Hypothesis, opinion: Judgement, checked: Judgement) -> None:
    """`checked` is what the hypothesis's own checks showed. Only a quote that stands can outweigh it."""
    quoted = run.cite(founded_quotes(run, opinion.quotes)) if opinion != checked else []
    hypothesis.evidence = list(dict.fromkeys([*run.cite([*hypothesis.quotes, *checked.quotes]), *quoted]))
    stances = {evidence.contradicts for evidence in run.case.cited(quoted)}
    is_backed = (opinion.verdict == "refuted") in stances and opinion.verdict in ("supported", "refuted")
    if hypothesis.origin == "model" or (is_backed and checked.verdict != "refuted"):
        hypothesis.verdict = "unknown" if opinion.verdict == "open" else opinion.verdict
        hypothesis.reason = mask(opinion.reason) if opinion == checked or run.is_founded(opinion.reason) else ""
    else:
        hypothesis.verdict, hypothesis.reason = checked.verdict, checked.reason
    if hypothesis.verdict == "supported" and (objection := objection_to(run.case, hypothesis)):
        hypothesis.verdict, hypothesis.reason = "unknown", objection
    hypothesis.quotes = []
    run.emit(HypothesisChanged(hypothesis=hypothesis))


def _deserves_another_round(run: Run, judged: list[Hypothesis]) -> bool:
    case = run.case
    if len(run.journal.hints()) > len(case.hints):
        return True
    if case.round - case.rounds_before_hint >= run.workspace.config.limits.rounds or run.is_out_of_time:
        return False
    has_deeper_why = any(hypothesis.commit is None for hypothesis in case.unexplained)
    proposed = [hypothesis for hypothesis in judged if hypothesis.origin == "model"]
    # More reading cannot settle a suspect commit; the lab can.
    awaits_lab = case.incident.use_lab and any(h.commit and h.verdict == "unknown" for h in proposed)
    was_weak = bool(proposed) and not awaits_lab and not leading_chain(case) and case.round == 1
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
