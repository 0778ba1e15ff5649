"""Scoring, and writing the report."""

import time

from langgraph.graph import END

from inquest.agent.case import CaseFile
from inquest.agent.conclusion import conclude, may_be_in_code
from inquest.agent.confidence import confidence_in
from inquest.agent.health import coverage_doubts, signs_of_health
from inquest.agent.nodes.reasoning import add_hypothesis
from inquest.agent.offers import prepare_offer
from inquest.agent.reasoner import Narrative
from inquest.agent.run import Run, masked
from inquest.domain.changes import Suspect
from inquest.domain.events import HypothesisChanged, PhaseStarted, ReportReady
from inquest.domain.evidence import Lead
from inquest.domain.report import Report

_REPORT_KEY = "report"


def score(run: Run) -> str:
    run.emit(PhaseStarted(phase="score"))
    case = run.case
    case.outcome, case.root_cause = conclude(case)
    if case.outcome == "no_fault":
        _record_health(run)
    for healthy in (h for h in case.hypotheses if h.origin == "health" and case.outcome != "no_fault"):
        healthy.verdict, healthy.reason = "refuted", "A later finding speaks against it."
        run.emit(HypothesisChanged(hypothesis=healthy))
    case.confidence = confidence_in(case, case.root_cause) if case.root_cause else None
    if len(run.journal.hints()) > len(case.hints):
        return "plan"
    return "fix" if case.lab.reproduction and not case.lab.is_finished else "report"


def report(run: Run) -> str:
    run.emit(PhaseStarted(phase="report"))
    case = run.case
    narrative = masked(run.reasoner.narrate(case))
    if narrative.mechanism and case.root_cause and case.root_cause.standing == "reproduced":
        case.root_cause.summary += f" Inferred: {narrative.mechanism}"
    _note_gaps(run)
    written = _assemble(run, narrative)
    written.offer = case.offer = prepare_offer(run, written)
    written.gaps, written.receipts = case.gaps, case.receipts
    run.journal.remember(_REPORT_KEY, written.model_dump(mode="json", exclude={"receipts"}))
    run.journal.save_report(written)
    run.emit(ReportReady(version=written.version, headline=written.headline))
    return "approval" if case.offer and case.offer.executable else END


def latest_report(run: Run) -> Report:
    return Report.model_validate({**(run.journal.recall(_REPORT_KEY) or {}), "receipts": run.case.receipts})


def _record_health(run: Run) -> None:
    """Health is a claim like any other, so it too cites its receipts."""
    case = run.case
    if any(hypothesis.origin == "health" for hypothesis in case.hypotheses):
        return
    quotes = signs_of_health(case)
    hypothesis = add_hypothesis(
        run,
        Lead(
            claim="The data cover the time in question, and nothing in them departs from its baseline.",
            origin="health",
            strength=0,
        ),
    )
    hypothesis.verdict, hypothesis.evidence = "supported", run.cite(quotes)
    run.emit(HypothesisChanged(hypothesis=hypothesis))


def _note_gaps(run: Run) -> None:
    case = run.case
    for gap in run.reasoner.gaps():
        run.gap(gap.what, gap.why)
    if run.is_out_of_time:
        run.gap("Out of time", "The time limit ended the run early; raise limits.seconds in inquest.toml.")
    if case.outcome == "inconclusive" and case.survey.coverage and not case.survey.telemetry:
        for doubt in coverage_doubts(case):
            run.gap("The data do not cover the incident", doubt)
    is_in_code = case.outcome == "inconclusive" or (case.root_cause and may_be_in_code(case.root_cause))
    if is_in_code and case.lab.tried and not case.lab.reproduction:
        run.gap("Not reproduced", " ".join(f"{attempt.rstrip('.')}." for attempt in case.lab.tried[:4]))


def _assemble(run: Run, narrative: Narrative) -> Report:
    case = run.case
    patch, logs, telemetry = case.lab.patch, case.survey.logs, case.survey.telemetry
    usage = run.reasoner.usage()
    usage.seconds, usage.tool_calls = round(time.time() - case.started, 1), case.receipt_count
    return Report(
        id=run.journal.id,
        version=case.version,
        description=case.incident.description,
        revision=case.revision,
        outcome=case.outcome,
        headline=_headline(case),
        root_cause=case.root_cause,
        narrative=narrative.sentences,
        next_steps=narrative.next_steps,
        suspects=_suspects(case),
        hypotheses=case.hypotheses,
        evidence=case.evidence,
        confidence=case.confidence,
        reproduction=case.lab.reproduction,
        bisection=case.lab.bisection,
        fix=patch if patch and patch.kind == "fix" else None,
        rollback=patch if patch and patch.kind == "rollback" else None,
        partly_verified=patch if patch and patch.kind == "partly_verified" else None,
        already_fixed_at=case.lab.already_fixed_at,
        dropped=case.dropped,
        assumptions=list(dict.fromkeys(case.assumptions)),
        window=case.window,
        coverage=case.survey.coverage,
        timeline=sorted(case.survey.timeline, key=lambda change: change.time.timestamp()),
        chart=(telemetry and telemetry.chart) or (logs and logs.error_rate) or None,
        service_map=telemetry.service_map if telemetry else None,
        related=case.survey.related,
        reasoner=run.reasoner.name,
        usage=usage,
    )


def _headline(case: CaseFile) -> str:
    if case.root_cause:
        return (
            next(h.claim for h in case.hypotheses if h.id == case.root_cause.hypothesis)
            if case.root_cause.commit
            else case.root_cause.summary
        )
    return "No fault shows in the data." if case.outcome == "no_fault" else "The cause was not found."


def _suspects(case: CaseFile) -> list[Suspect]:
    """The cause first. Commits are listed only while a commit may be to blame."""
    cause, telemetry = case.root_cause, case.survey.telemetry
    if case.outcome == "no_fault":
        return []
    ranking = [ranked for ranked in telemetry.ranking if ranked.service] if telemetry else []
    services = [Suspect(service=ranked.service, score=ranked.score, reasons=[ranked.finding]) for ranked in ranking]
    commits = case.survey.suspects[:5] if not cause or cause.kind not in ("dependency", "traffic") else []
    if cause and cause.commit:
        known = next((s for s in commits if s.commit == cause.commit), Suspect(commit=cause.commit, score=0))
        first = known.model_copy(update={"service": cause.service, "files": cause.files, "tied": True})
        if cause.standing == "reproduced":
            first.score, first.reasons = 1.0, ["the reproduction first fails here"]
        return [first, *(s for s in commits if s.commit != cause.commit), *services]
    if cause and cause.service and cause.kind != "change":
        named = [s for s in services if s.service == cause.service] or [Suspect(service=cause.service, score=0.5)]
        return [*named, *(s for s in services if s.service != cause.service), *commits]
    return [*services, *commits]
