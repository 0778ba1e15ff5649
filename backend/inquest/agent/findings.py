"""Turns the lab's results into receipts, evidence and a hypothesis."""

import re

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.agent.conclusion import leading_chain
from inquest.agent.culprit import culprits_lines
from inquest.agent.health import doubts_about_health
from inquest.agent.nodes.reasoning import add_hypothesis
from inquest.agent.run import Run
from inquest.analysis.diffs import can_run
from inquest.domain.changes import Change
from inquest.domain.events import HypothesisChanged, ProvisionalDiagnosis
from inquest.domain.evidence import Hypothesis, Lead, Quote, ToolCall
from inquest.domain.lab import Bisection, Reproduction, TestRun
from inquest.domain.masking import mask
from inquest.reports.wording import proof_in_words
from inquest.tools.logs import log_index
from inquest.tools.repository import repository

_INPUTS_SEARCHED = 2
_RECORDS_QUOTED = 4


def record_replayed_input(run: Run, values: list[str]) -> None:
    """A fault that logs no complaint is tied to production by the records of its input. The rarest value finds them."""
    patterns = [rf"(?:^|\W){re.escape(value)}(?:\W|$)" for value in values[:_INPUTS_SEARCHED]]
    counts = {pattern: log_index(run.workspace).search(pattern, limit=0)[0] for pattern in patterns}
    for pattern in sorted(filter(counts.get, counts), key=counts.__getitem__)[:1]:
        arguments = {"pattern": pattern, "limit": _RECORDS_QUOTED, "offset": max(0, counts[pattern] - _RECORDS_QUOTED)}
        [answer] = run.call([ToolCall(tool="search_logs", arguments=arguments, reason="Read the replayed input")])
        lines = [line for line in answer.receipt.output.split("\n") if re.search(pattern, line)]
        claim = "The input that was replayed, as production logged it."
        run.case.lab.evidence += run.cite(Quote(receipt=answer.receipt.id, text=line, claim=claim) for line in lines)


def record_reproduction(run: Run, reproduction: Reproduction, red: TestRun) -> None:
    line = f"{reproduction.filename} fails at {red.revision[:12]}: {_first_line(red.reason)}"
    call = ToolCall(
        tool="reproduce", arguments={"revision": red.revision}, reason="Reproduce the failure in the sandbox"
    )
    how_to_see = f"git checkout {red.revision[:12]} && {red.command}"
    receipt = run.record(call, f"{line}\n\n{red.output}", line, how_to_see)
    claim = f"The failure was reproduced in the sandbox. {reproduction.description}".strip()
    run.case.lab.evidence += run.cite([Quote(receipt=receipt.id, text=line, claim=claim)])


def record_bisection(run: Run, bisection: Bisection) -> None:
    case = run.case
    verdict = _bisection_verdict(bisection)
    steps = [f"{step.revision[:12]} {step.outcome} {_first_line(step.reason)}".strip() for step in bisection.steps]
    call = ToolCall(tool="bisect", arguments={"revision": case.revision}, reason="Bisect with the reproduction")
    how_to_see = f"git bisect start {(case.revision or '')[:12]} {(bisection.last_good or '')[:12]}".strip()
    receipt = run.record(call, "\n".join([*steps, verdict]), verdict, f"{how_to_see}  # then run the reproduction")
    claim = (
        "Bisection found the commit at which the failure begins."
        if bisection.culprit
        else "Bisection found no culprit."
    )
    case.lab.evidence += run.cite([Quote(receipt=receipt.id, text=verdict, claim=claim)])

    if bisection.culprit:
        _blame(run, bisection, bisection.culprit)
    elif (chain := leading_chain(case)) and chain[0].kind in ("dependency", "traffic", "service"):
        # A failure that no revision is free of, and that the evidence puts outside the code, is not the code's.
        case.lab.is_finished = True
    elif _is_only_an_expectation(case):
        # Where the cause is open or in the code, a proven fix can still bear it out.
        case.lab.is_finished = chain[-1].kind not in ("change", "other") if chain else not doubts_about_health(case)
        if case.lab.is_finished:
            _set_the_test_aside(run)
    else:
        _blame_the_code(run, bisection)


def record_already_fixed(run: Run, branch: str, green: TestRun) -> None:
    line = f"The reproduction passes at {branch} ({green.revision[:12]})"
    call = ToolCall(
        tool="reproduce", arguments={"revision": green.revision}, reason=f"Try the reproduction on {branch}"
    )
    receipt = run.record(
        call, f"{line}\n\n{green.output}", line, f"git checkout {green.revision[:12]} && {green.command}"
    )
    run.case.lab.already_fixed_at = green.revision
    _add_evidence(run, [Quote(receipt=receipt.id, text=line, claim=f"A fix is already on {branch}, but not deployed.")])


def record_patch(run: Run) -> None:
    experiments = run.case.lab
    patch = experiments.patch
    for attempt in [experiments.revert, *(attempt for _, attempt in experiments.forward_fixes)]:
        if attempt and attempt.refusal and not (patch and patch.kind == "fix"):
            run.gap("No proven fix", attempt.refusal)
    if experiments.bisection and _is_only_an_expectation(run.case):
        if patch is None:
            _set_the_test_aside(run)
        else:
            _blame_the_code(run, experiments.bisection)
    if patch is None:
        return
    line = proof_in_words(patch)
    call = ToolCall(tool="prove", arguments={"digest": patch.digest}, reason="Prove the patch on a fresh copy")
    command = patch.proof.green[0].command if patch.proof.green else ""
    how_to_see = f"git checkout {patch.proof.base[:12]} && git apply inquest.patch && {command}"
    receipt = run.record(call, "\n".join([line, *patch.breaks, "", patch.patch]), line, how_to_see)
    if cause := _lab_hypothesis(run):
        deployed = repository(run.workspace).files(patch.proof.base)
        changed = [file for file in patch.files if file in deployed]
        # A rollback may just stop calling the faulty code, which then shows only on the traceback.
        bypassed = _on_traceback(run, experiments.culprit) if patch.kind == "rollback" and experiments.culprit else []
        cause.files = list(dict.fromkeys([*changed[:1], *bypassed, *changed]))[:3] or cause.files
    claim = {"fix": "The patch is proven.", "rollback": "Reverting cures it, at a price."}.get(
        patch.kind, "The patch cures it."
    )
    quotes, in_words = culprits_lines(run, patch)
    if cause and in_words:
        cause.claim += f" {in_words}"
    _add_evidence(run, [*quotes, Quote(receipt=receipt.id, text=line, claim=claim)])


def _blame(run: Run, bisection: Bisection, culprit: str) -> None:
    case, repo = run.case, repository(run.workspace)
    commit = repo.commit(culprit)
    moves = ", ".join(
        f"{p.name} from {p.before or 'nothing'} to {p.after or 'nothing'} "
        f"({'direct' if p.direct else 'transitive'} dependency)"
        for p in bisection.packages[:3]
    )
    did = f"moved {moves}, which causes" if moves else "introduced"
    if all(change.commit != culprit for change in case.survey.timeline):
        case.survey.timeline.append(
            Change(kind="commit", time=commit.time, summary=mask(commit.subject), commit=culprit)
        )
    candidates = dict.fromkeys([*_on_traceback(run, culprit), *filter(can_run, commit.files)])
    lead = Lead(
        claim=f"Commit {culprit[:8]} “{commit.subject}” {did} the failure: {_failure(run)}.",
        commit=culprit,
        files=[file for file in candidates if file in repo.files(case.revision or culprit)][:3],
        subjects={"package": bisection.packages[0].name} if bisection.packages else {},
        mitigation=f"Roll back to a release without {culprit[:8]}.",
    )
    for other in case.hypotheses:
        if other.commit == culprit and other.origin == "model":
            other.verdict, other.reason = "supported", "Bisection confirmed the commit."
            run.emit(HypothesisChanged(hypothesis=other))
        elif other.commit not in (None, culprit) and other.verdict != "refuted":
            other.verdict, other.reason = "refuted", f"Bisection found {culprit[:8]} instead."
            run.emit(HypothesisChanged(hypothesis=other))
    _establish(run, lead)


def _blame_the_code(run: Run, bisection: Bisection) -> None:
    files = run.case.lab.red.files[:3] if run.case.lab.red else []
    where = f" in {files[0]}" if files else ""
    claim = f"The code{where} fails with {_failure(run)}. {_bisection_verdict(bisection)}"
    _establish(run, Lead(claim=claim, files=files))


def _is_only_an_expectation(case: CaseFile) -> bool:
    """A model's test that no revision passes, and in which the project raises no reported error, may just be wrong."""
    test, red, bisection = case.lab.reproduction, case.lab.red, case.lab.bisection
    if not (test and red and bisection) or test.origin != "model" or bisection.last_good or bisection.culprit:
        return False
    return not red.files or test.expected_error in (None, "AssertionError")


def _set_the_test_aside(run: Run) -> None:
    lab = run.case.lab
    run.gap("The model's test shows nothing", "No revision passes it, and nothing else bears out what it expects.")
    if lab.reproduction and lab.red:
        lab.failed_reproductions.append((lab.reproduction, lab.red))
    for evidence in run.case.cited(lab.evidence):
        evidence.claim = "The model's test fails, and no revision passes it."
    lab.reproduction = lab.red = lab.bisection = None
    lab.evidence = []


def _on_traceback(run: Run, culprit: str) -> list[str]:
    """The culprit's files that the failure passes through, innermost first."""
    touched = repository(run.workspace).commit(culprit).files
    return [file for file in (run.case.lab.red.files if run.case.lab.red else []) if file in touched]


def _establish(run: Run, lead: Lead) -> None:
    """Hang the lab's result under the symptom that it reproduced."""
    case = run.case
    symptoms = [
        h
        for h in case.hypotheses
        if h.verdict == "supported" and h.origin == "analyst" and not h.parent and not h.commit
    ]
    matching = [h for h in symptoms if h.pattern and h.pattern == case.lab.reproduced_pattern]
    parent = next(iter(matching or symptoms), None)
    fields = {
        "kind": "change",
        "origin": "lab",
        "strength": 1.0,
        "service": case.service,
        "parent": parent and parent.id,
    }
    lead = lead.model_copy(update=fields)
    agreeing = [other for other in case.hypotheses if lead.commit and other.commit == lead.commit]
    # The analyst's only names the commit, and is replaced. A model's holds the mechanism, and stays.
    if suspected := next((other for other in agreeing if other.origin != "model"), None):
        hypothesis = Hypothesis(id=suspected.id, **lead.model_dump())
        case.hypotheses[case.hypotheses.index(suspected)] = hypothesis
    else:
        hypothesis = add_hypothesis(run, lead)
    cited = case.cited([*(name for other in agreeing for name in other.evidence), *case.lab.evidence])
    hypothesis.evidence = [item.id for item in cited if not item.contradicts]
    hypothesis.verdict, hypothesis.reason = "supported", "Shown by experiment."
    run.emit(HypothesisChanged(hypothesis=hypothesis))
    run.emit(ProvisionalDiagnosis(summary=lead.claim, mitigation=lead.mitigation))


def _add_evidence(run: Run, quotes: list[Quote]) -> None:
    cited = run.cite(quotes)
    if hypothesis := _lab_hypothesis(run):
        hypothesis.evidence = list(dict.fromkeys(hypothesis.evidence + cited))
        run.emit(HypothesisChanged(hypothesis=hypothesis))


def _lab_hypothesis(run: Run) -> Hypothesis | None:
    return next((hypothesis for hypothesis in run.case.hypotheses if hypothesis.origin == "lab"), None)


def _bisection_verdict(bisection: Bisection) -> str:
    if bisection.culprit:
        passing = f"; it passes at {bisection.last_good[:12]}" if bisection.last_good else ""
        return f"The reproduction first fails at {bisection.culprit[:12]}{passing}."
    among = ", ".join(commit[:8] for commit in bisection.candidates[:6])
    return bisection.note or f"The culprit is among {among}, which could not be tested."


def _failure(run: Run) -> str:
    case = run.case
    logged = [symptom.headline for symptom in symptoms_of(case) if symptom.pattern.id == case.lab.reproduced_pattern]
    test, red = case.lab.reproduction, case.lab.red
    replayed = [test.description] if test and test.origin == "replay" else []
    return [*logged, *replayed, _first_line(red.reason if red else "")][0].rstrip(".")


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:240]
