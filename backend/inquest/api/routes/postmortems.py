"""Asking for, reading, editing and signing off postmortems."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from inquest.api.access import Approver, Ctx, Responder, Viewer
from inquest.api.routes.investigations import Started
from inquest.domain.base import Model
from inquest.domain.postmortem import Block, Postmortem, PostmortemSummary
from inquest.service import investigations, postmortems
from inquest.service.inputs import parse_window
from inquest.service.projects import choose_project
from inquest.service.uploads import with_uploads

# A postmortem has the id of its investigation; under that name, access to its project is checked.
router = APIRouter(prefix="/postmortems", tags=["postmortems"])


class NewPostmortem(Model):
    model_config = ConfigDict(extra="forbid")

    account: str
    project: str | None = None
    investigation: str | None = Field(default=None, max_length=100)
    """An earlier investigation whose sources are to be used. Its findings are not."""
    since: str | None = Field(default=None, max_length=100)
    until: str | None = Field(default=None, max_length=100)
    uploads: list[str] = Field(default=[], max_length=100)


class PostmortemPage(Model):
    items: list[PostmortemSummary]


class PostmortemDocument(Model):
    blocks: list[Block]


class PostmortemRevision(Model):
    revision: int = Field(ge=0, lt=2**31)
    """The one that the caller has read; 409 if it is not the newest."""


class PostmortemEdit(PostmortemRevision):
    title: str
    body: str


@router.post("")
def start_postmortem(user: Responder, context: Ctx, body: NewPostmortem) -> Started:
    if body.investigation:
        user.require("responder", investigations.project_name(context, body.investigation))
        project = investigations.project_of(context, body.investigation)
    else:
        project = choose_project(context, user, body.project, "responder")
    project = with_uploads(context, project, body.uploads)
    window = parse_window(project, body.since, body.until)
    return Started(id=postmortems.start(context, user, body.account, project, window=window))


@router.get("")
def list_postmortems(
    user: Viewer,
    context: Ctx,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> PostmortemPage:
    return PostmortemPage(items=postmortems.listed(context, user, limit, offset))


@router.get("/{investigation_id}")
def get_postmortem(_: Viewer, context: Ctx, investigation_id: str) -> Postmortem:
    return postmortems.get(context, investigation_id)


@router.get("/{investigation_id}/document")
def get_postmortem_document(_: Viewer, context: Ctx, investigation_id: str) -> PostmortemDocument:
    """Its Markdown below the title and the status, parsed."""
    from inquest.postmortem.blocks import blocks_of

    return PostmortemDocument(blocks=blocks_of(postmortems.get(context, investigation_id).markdown)[2:])


@router.put("/{investigation_id}")
def edit_postmortem(user: Responder, context: Ctx, investigation_id: str, body: PostmortemEdit) -> Postmortem:
    postmortems.edit(context, user, investigation_id, body.revision, body.title, body.body)
    return postmortems.get(context, investigation_id)


@router.post("/{investigation_id}/sign-off")
def sign_off_postmortem(user: Approver, context: Ctx, investigation_id: str, body: PostmortemRevision) -> Postmortem:
    """Also confirms the incident in memory."""
    postmortems.sign_off(context, user, investigation_id, body.revision)
    return postmortems.get(context, investigation_id)


@router.post("/{investigation_id}/publish")
def publish_postmortem(_: Responder, context: Ctx, investigation_id: str) -> Postmortem:
    """Try again after `publish_error`. The server also does so every minute."""
    postmortems.publish(context, investigation_id)
    return postmortems.get(context, investigation_id)
