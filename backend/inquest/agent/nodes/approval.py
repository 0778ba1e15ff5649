"""Waits for a person, then carries out exactly what was approved."""

import shlex
import time
from datetime import UTC, datetime

from langgraph.graph import END
from langgraph.types import interrupt

from inquest.actions.branch import create_branch
from inquest.actions.command import environment_for, run_command
from inquest.agent.offers import command_offer
from inquest.agent.recheck import recheck
from inquest.agent.run import Run, masked
from inquest.domain.actions import ActionResult, Decision, Offer
from inquest.domain.errors import CancelledError, ConflictError, InquestError
from inquest.domain.events import Acted, Noted
from inquest.tools.repository import repository

_INTERRUPTED = "Inquest stopped while the command ran, so its result is unknown; check by hand. It is not run again."


def approval(run: Run) -> str:
    offer = run.case.offer
    decision = run.case.decision = Decision.model_validate(interrupt({"digest": offer.digest if offer else None}))
    return "act" if decision.approved else END


def act(run: Run) -> str:
    offer = run.case.offer
    assert offer, "The graph reaches this step only with an offer"
    try:
        result = run.once("action", ActionResult, lambda: masked(_carry_out(run, offer)))
    except CancelledError:
        raise
    except InquestError as error:
        result = masked(ActionResult(succeeded=False, summary=str(error)))
    run.case.action = result
    run.emit(Acted(result=result))
    return END if result.succeeded or result.is_final else "approval"


def _carry_out(run: Run, offer: Offer) -> ActionResult:
    if offer.kind == "command":
        return _remediate(run, offer)
    if offer.kind == "branch":
        return create_branch(repository(run.workspace), offer)

    from inquest.actions.pull_request import open_pull_request

    return open_pull_request(run.workspace.project.github, repository(run.workspace), offer)


def _remediate(run: Run, offer: Offer) -> ActionResult:
    result = _run_at_most_once(run, offer)
    if not result.succeeded:
        return result
    ended, pause = datetime.now(UTC), run.workspace.project.remediation.recheck_seconds
    run.emit(Noted(text=f"{result.summary} The symptom is checked again in {pause:g} s."))
    time.sleep(pause)
    result.symptom, finding = recheck(run, ended)
    result.summary += f" {finding}"
    return result


def _run_at_most_once(run: Run, offer: Offer) -> ActionResult:
    project, key = run.workspace.project, f"command:{run.case.version}"
    if (earlier := run.journal.recall(key)) is not None:
        return ActionResult.model_validate(earlier)
    today = command_offer(run)
    if not (today and today.executable and today.command == offer.command):
        raise ConflictError("The configuration no longer allows this command; restore it, then approve again.")
    environment = environment_for(project, offer.command[0])
    # What a crash would leave is stored first. The event then fails if another process has taken the run over.
    run.journal.remember(key, ActionResult(succeeded=False, summary=_INTERRUPTED, is_final=True).model_dump())
    run.emit(Noted(text=f"Running {shlex.join(offer.command)}"))
    result = run_command(offer.command, environment, project.remediation.timeout)
    run.journal.remember(key, result.model_dump(mode="json"))
    return result
