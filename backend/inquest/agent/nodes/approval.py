"""Waits for a person, then carries out exactly what was approved."""

from langgraph.graph import END
from langgraph.types import interrupt

from inquest.actions.branch import create_branch
from inquest.agent.run import Run
from inquest.domain.actions import ActionResult, Decision, Offer
from inquest.domain.errors import InquestError
from inquest.domain.events import Acted
from inquest.domain.report import Report
from inquest.tools.repository import repository


def prepare_offer(run: Run, report: Report) -> Offer | None:
    patch = report.fix or report.rollback
    if patch is None or report.already_fixed_at:
        return None
    title = f"{patch.kind.capitalize()}: {report.description.splitlines()[0][:60]}"
    return Offer(
        kind="branch", digest=patch.digest, title=title, body=report.headline, base=patch.proof.base, patch=patch.patch
    )


def approval(run: Run) -> str:
    offer = run.case.offer
    decision = run.case.decision = Decision.model_validate(interrupt({"digest": offer.digest if offer else None}))
    return "act" if decision.approved else END


def act(run: Run) -> str:
    offer = run.case.offer
    assert offer, "The graph reaches this step only with an offer"
    try:
        result = run.once("action", ActionResult, lambda: create_branch(repository(run.workspace), offer))
    except InquestError as error:
        result = ActionResult(succeeded=False, summary=str(error))
    run.case.action = result
    run.emit(Acted(result=result))
    return END if result.succeeded else "approval"
