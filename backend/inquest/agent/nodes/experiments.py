"""The lab's part: reproduce, bisect, and prove a patch. Its result outranks any opinion."""

import functools
import logging
from collections.abc import Callable

from inquest.agent import findings
from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.conclusion import leading_chain
from inquest.agent.run import Run, masked
from inquest.domain.errors import CancelledError, InquestError, SourceError
from inquest.domain.events import PhaseStarted
from inquest.domain.lab import Bisection, PatchAttempt, Reproduction, TestRun
from inquest.domain.masking import mask
from inquest.lab.failures import COULD_NOT_START
from inquest.tools.lab import laboratory
from inquest.tools.replay import find_reproduction
from inquest.tools.repository import repository

ATTEMPTS = 2
"""A test or a fix that the reasoner wrote is retried once, with the real output."""
_DOUBTS_TOLD = 4

logger = logging.getLogger(__name__)


def _or_gap(otherwise: str) -> Callable[[Callable[[Run], str]], Callable[[Run], str]]:
    """When the lab cannot work, the investigation goes on without it and says why."""

    def guard(node: Callable[[Run], str]) -> Callable[[Run], str]:
        @functools.wraps(node)
        def guarded(run: Run) -> str:
            try:
                return node(run)
            except CancelledError:
                raise
            except Exception as error:
                logger.debug("The lab failed", exc_info=True)
                why = str(error) if isinstance(error, InquestError) else f"It failed unexpectedly: {error!r}"
                run.gap("The lab could not finish", why)
                run.case.lab.is_finished = True
                return otherwise

        return guarded

    return guard


@_or_gap("score")
def reproduce(run: Run) -> str:
    case = run.case
    if not (case.revision and case.incident.use_lab) or case.lab.reproduction or not run.has_time_for_the_lab:
        return "score"
    run.emit(PhaseStarted(phase="lab"))
    found = _users_script(run) or _replay(run) or _reasoners_test(run)
    if found is None:
        return "score"
    run.unmasked_reproduction = found[0]
    case.lab.reproduction, case.lab.red = masked(found[0]), masked(found[1])
    case.lab.is_finished = False
    findings.record_reproduction(run, case.lab.reproduction, case.lab.red)
    return "bisect"


@_or_gap("score")
def bisect(run: Run) -> str:
    case = run.case
    blamed = [hypothesis.commit for hypothesis in leading_chain(case) if hypothesis.commit]
    suspects = list(dict.fromkeys(blamed + [suspect.commit for suspect in case.survey.suspects if suspect.commit]))
    lab, reproduction = laboratory(run.workspace), _reproduction(run)
    found = run.once("bisect", Bisection, lambda: masked(lab.bisect(reproduction, suspects)))
    if found.candidates and (renewed := _replay_again(run, found.candidates[1])):
        found = run.once("bisect:again", Bisection, lambda: masked(lab.bisect(renewed, found.candidates[:1])))
    case.lab.bisection = found
    findings.record_bisection(run, case.lab.bisection)
    _check_whether_already_fixed(run)
    return "score"


@_or_gap("score")
def fix(run: Run) -> str:
    """The smallest revert first; when that is no fix, the reasoner's own."""
    experiments = run.case.lab
    run.emit(PhaseStarted(phase="fix"))
    lab, reproduction, culprit = laboratory(run.workspace), _reproduction(run), experiments.culprit
    if culprit and experiments.revert is None:
        experiments.revert = run.once("revert", PatchAttempt, lambda: storable(lab.revert(reproduction, culprit)))
        return "fix"
    has_fix = experiments.patch is not None and experiments.patch.kind != "rollback"
    may_try = len(experiments.forward_fixes) < ATTEMPTS and not run.is_out_of_time
    if not has_fix and may_try and (diff := run.reasoner.write_fix(run.case)):
        attempt = run.once("prove", PatchAttempt, lambda: storable(lab.prove(reproduction, diff, "model")))
        experiments.forward_fixes.append((mask(diff), attempt))
        return "fix"
    experiments.is_finished = True
    findings.record_patch(run)
    return "score"


def _users_script(run: Run) -> tuple[Reproduction, TestRun] | None:
    script = run.workspace.project.repro
    if script is None:
        return None
    run.case.lab.script_unanswered = True
    try:
        source = script.read_bytes().decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    except OSError as error:
        raise SourceError(f"Cannot read {script} ({error.strerror}); check --repro.") from error
    reproduction = Reproduction(origin="user", filename=script.name, source=source)
    result = _attempt(run, "script", reproduction)
    if reported := _reported_start_up_error(run, result):
        reproduction.expected_error = reported
        result = _attempt(run, "script:start-up", reproduction)
    run.case.lab.script_unanswered = result.outcome == "untestable"
    if result.outcome == "failed":
        return reproduction, result
    if result.outcome == "passed":
        why = (
            f"{script.name} passes at {result.revision[:8]}; make it fail while the fault is there, or pass --revision."
        )
    else:
        why = f"{script.name} gave no result: {result.reason}"
    run.gap("The script did not reproduce the fault", why)
    return None


def _reported_start_up_error(run: Run, result: TestRun) -> str | None:
    """A failed import usually means a broken experiment, but not when that very error is the incident."""
    if not result.reason.startswith(COULD_NOT_START):
        return None
    # What follows in brackets is a path, which differs in production.
    error = result.reason.removeprefix(COULD_NOT_START).partition(" (")[0]
    message = error.partition(": ")[2]
    reports = [run.case.incident.description, *(symptom.text for symptom in symptoms_of(run.case))]
    return error if message and any(message in report for report in reports) else None


def _replay(run: Run) -> tuple[Reproduction, TestRun] | None:
    survey, experiments = run.case.survey, run.case.lab
    if experiments.was_replayed:
        return None
    experiments.was_replayed = True
    replay = find_reproduction(run.workspace, survey.logs, survey.suspects, survey.healthy_revision)
    if replay.reproduction and replay.run:
        experiments.reproduced_pattern = replay.pattern
        if replay.pattern is None:
            findings.record_replayed_input(run, replay.inputs)
        if replay.healthy_revision and not replay.reproduction.expected_error:
            run.case.assumptions.append("The test takes an earlier revision's result to be the right one.")
        return replay.reproduction, replay.run
    experiments.tried = [mask(attempt) for attempt in replay.tried]
    experiments.advice = [mask(advice) for advice in replay.advice]
    if replay.is_cut_short:
        survey.has_blind_spot = True
        run.gap("The replay ran out of time", "Not every logged input was tried; run it again, or pass --repro.")
    if replay.doubts and not symptoms_of(run.case):
        survey.has_blind_spot = True
        run.gap("A wrong result is not ruled out", " ".join(replay.doubts[:_DOUBTS_TOLD]))
    return None


def _replay_again(run: Run, last_without_fault: str) -> Reproduction | None:
    """A replay expects an older release's result, which an innocent commit may have changed before the fault came."""
    survey, experiments = run.case.survey, run.case.lab
    if _reproduction(run).origin != "replay":
        return None
    replay = find_reproduction(run.workspace, survey.logs, survey.suspects, last_without_fault)
    is_same_fault = replay.healthy_revision == last_without_fault and replay.pattern == experiments.reproduced_pattern
    if not (replay.reproduction and replay.run and is_same_fault):
        return None
    run.unmasked_reproduction = replay.reproduction
    experiments.reproduction, experiments.red = masked(replay.reproduction), masked(replay.run)
    return replay.reproduction


def _reasoners_test(run: Run) -> tuple[Reproduction, TestRun] | None:
    failed = run.case.lab.failed_reproductions
    while len(failed) < ATTEMPTS and not run.is_out_of_time:
        if (reproduction := run.reasoner.write_reproduction(run.case)) is None:
            break
        # Where the logs name the error, code decides what counts as red, not the test's author.
        logged = [symptom.stack.error_type for symptom in symptoms_of(run.case)[:1] if symptom.stack]
        if logged:
            reproduction.expected_error = logged[0].rpartition(".")[2]
        result = _attempt(run, f"test:{len(failed)}", reproduction)
        if result.outcome == "failed":
            return reproduction, result
        failed.append((masked(reproduction), result))
    return None


def _check_whether_already_fixed(run: Run) -> None:
    case, repo = run.case, repository(run.workspace)
    main = repo.default_branch()
    head = repo.resolve(main)
    if head and case.revision and case.lab.culprit and head != case.revision and repo.is_ancestor(case.revision, head):
        result = _attempt(run, "main", _reproduction(run), head)
        if result.outcome == "passed":
            findings.record_already_fixed(run, main, result)


def _attempt(run: Run, name: str, reproduction: Reproduction, revision: str | None = None) -> TestRun:
    return run.once(name, TestRun, lambda: masked(laboratory(run.workspace).reproduce(reproduction, revision)))


def _reproduction(run: Run) -> Reproduction:
    reproduction = run.unmasked_reproduction or run.case.lab.reproduction
    assert reproduction, "The graph reaches this step only with a reproduction"
    return reproduction


def storable(attempt: PatchAttempt) -> PatchAttempt:
    """A patch is withheld by the lab if it carries a secret, so its text is kept as it was proven."""
    result = masked(attempt)
    if result.patch and attempt.patch:
        result.patch.patch = attempt.patch.patch
    return result
