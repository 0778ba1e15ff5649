"""Starting, listing, steering and deciding on investigations."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from inquest.api.access import Approver, Ctx, Responder, Server, ServerState, Viewer
from inquest.domain.access import User
from inquest.domain.base import Model
from inquest.domain.investigation import Investigation
from inquest.service import decisions, history, investigations
from inquest.service.inputs import describe_incident
from inquest.service.projects import choose_project
from inquest.service.uploads import with_uploads

router = APIRouter(prefix="/investigations", tags=["investigations"])

_DECISION_WAIT_SECONDS = 20


class NewInvestigation(Model):
    # A field such as `repo` must be refused: ignoring it would investigate something other than what was meant.
    model_config = ConfigDict(extra="forbid")

    description: str
    project: str | None = None
    since: str | None = Field(default=None, max_length=100, examples=["2026-03-03T14:05:00Z"])
    until: str | None = Field(default=None, max_length=100)
    uploads: list[str] = Field(default=[], max_length=100)


class Started(Model):
    id: str


class Hint(Model):
    text: str


class Approval(Model):
    digest: str


class Rejection(Model):
    digest: str | None = None
    """When given, it must be that of the content on offer."""


@router.post("")
def start_investigation(user: Responder, context: Ctx, body: NewInvestigation) -> Started:
    project = with_uploads(context, choose_project(context, user, body.project, "responder"), body.uploads)
    since, until = (
        (body.since, body.until) if body.since or body.until else (context.default_since, context.default_until)
    )
    incident = describe_incident(body.description, project, since, until)
    return Started(id=investigations.start(context, user, incident, project))


@router.get("")
def list_investigations(
    user: Viewer, context: Ctx, wanted: Annotated[history.Search, Query()]
) -> history.InvestigationPage:
    return history.search(context, user, wanted)


@router.get("/{investigation_id}")
def get_investigation(_: Viewer, context: Ctx, investigation_id: str) -> Investigation:
    return investigations.get(context, investigation_id)


@router.post("/{investigation_id}/hints")
def give_hint(user: Responder, context: Ctx, investigation_id: str, body: Hint) -> Investigation:
    """After the report, a hint makes a new version and voids a pending approval."""
    investigations.hint(context, user, investigation_id, body.text)
    return investigations.get(context, investigation_id)


@router.post("/{investigation_id}/cancel")
def cancel_investigation(user: Responder, context: Ctx, investigation_id: str) -> Investigation:
    investigations.cancel(context, user, investigation_id)
    return investigations.get(context, investigation_id)


@router.post("/{investigation_id}/retry")
def retry_investigation(user: Responder, context: Ctx, investigation_id: str) -> Investigation:
    """Continue a failed investigation from its last checkpoint."""
    investigations.retry(context, user, investigation_id)
    return investigations.get(context, investigation_id)


@router.post("/{investigation_id}/approve")
async def approve(user: Approver, server: Server, investigation_id: str, body: Approval) -> Investigation:
    """Answers when the action has ended, or after 20 seconds with the status `running`."""
    return await _decide(server, user, investigation_id, True, body.digest)


@router.post("/{investigation_id}/reject")
async def reject(user: Approver, server: Server, investigation_id: str, body: Rejection | None = None) -> Investigation:
    return await _decide(server, user, investigation_id, False, body.digest if body else None)


async def _decide(
    server: ServerState, user: User, investigation_id: str, approved: bool, digest: str | None
) -> Investigation:
    await asyncio.to_thread(decisions.decide, server.context, user, investigation_id, approved=approved, digest=digest)
    await server.broadcaster.wait_for_rest(investigation_id, _DECISION_WAIT_SECONDS)
    return await asyncio.to_thread(investigations.get, server.context, investigation_id)
