"""Planning, the tool loop, and forming hypotheses."""

import json
import re
import time

from inquest.agent.case import Turn
from inquest.agent.run import Run, masked
from inquest.domain.events import HypothesisChanged, Noted, PhaseStarted, Planned
from inquest.domain.evidence import Hypothesis, Lead, ToolCall
from inquest.tools.repository import repository

MAX_CALLS_PER_TURN = 6
MAX_HYPOTHESES_PER_ROUND = 12


def reopen(run: Run) -> str:
    """A hint came after the report: the next one is a new version, and nothing is on offer until then."""
    case = run.case
    case.version += 1
    case.started = time.time()
    case.offer = case.action = None
    return "plan"


def plan(run: Run) -> str:
    run.emit(PhaseStarted(phase="plan"))
    case = run.case
    if len(hints := run.journal.hints()) > len(case.hints):
        case.hints, case.rounds_before_hint = hints, case.round
    case.round += 1
    case.plan = run.reasoner.plan(case)
    run.emit(Planned(steps=case.plan))
    return "explore"


def explore(run: Run) -> str:
    case = run.case
    turns = [turn for turn in case.turns if turn.round == case.round]
    if not turns:
        run.emit(PhaseStarted(phase="explore"))
    if len(turns) >= run.workspace.config.limits.tool_steps or run.is_out_of_time:
        return "hypothesize"
    calls = run.reasoner.explore(case)[:MAX_CALLS_PER_TURN]
    if not calls:
        return "hypothesize"
    if {_gist(call) for call in calls} <= {_gist(call) for turn in case.turns for call in turn.calls}:
        run.emit(Noted(text="Stopped exploring: the same calls were asked for again."))
        return "hypothesize"
    receipts = [answer.receipt.id for answer in run.call(calls)]
    case.turns.append(masked(Turn(round=case.round, calls=calls, receipts=receipts)))
    return "explore"


def hypothesize(run: Run) -> str:
    run.emit(PhaseStarted(phase="hypothesize"))
    case = run.case
    read = {name for turn in case.turns if turn.round == case.round for name in turn.receipts}
    facts = run.reasoner.extract(case, [r for r in case.receipts if r.id in read and r.status == "ok"])
    run.cite(facts)

    leads = sorted(run.reasoner.hypothesize(case), key=lambda lead: (lead.origin != "hint", -lead.strength))
    case.asked_why += [hypothesis.id for hypothesis in case.unexplained]
    limit = len(case.hypotheses) + MAX_HYPOTHESES_PER_ROUND
    for lead in map(masked, leads):
        is_new = all(known.claim != lead.claim for known in case.hypotheses)
        if is_new and len(case.hypotheses) < limit and (lead.origin != "model" or _is_deployed(run, lead)):
            add_hypothesis(run, lead)
    return "verify"


def add_hypothesis(run: Run, lead: Lead) -> Hypothesis:
    hypotheses = run.case.hypotheses
    hypothesis = Hypothesis(id=f"H{len(hypotheses) + 1}", **lead.model_dump())
    if all(known.id != lead.parent for known in hypotheses):
        hypothesis.parent = None
    hypotheses.append(hypothesis)
    run.emit(HypothesisChanged(hypothesis=hypothesis))
    return hypothesis


def _is_deployed(run: Run, lead: Lead) -> bool:
    """Also trims a model's lead to the commit and the files that were deployed."""
    revision = run.case.revision
    repo = repository(run.workspace) if revision else None
    if lead.commit:
        commit = repo.resolve(lead.commit) if repo else None
        if not (repo and revision and commit and repo.is_ancestor(commit, revision)):
            run.drop(lead.claim, f"{lead.commit} is not a deployed commit.")
            return False
        lead.commit = commit
    lead.files = [file for file in lead.files if repo and revision and file in repo.files(revision)]
    return True


def _gist(call: ToolCall) -> str:
    """Calls that differ only in case, punctuation or limit are the same call."""
    arguments = {name: value for name, value in call.arguments.items() if name != "limit" and value}
    return call.tool + re.sub(r"\W+", "", json.dumps(arguments, sort_keys=True, default=str).lower())
