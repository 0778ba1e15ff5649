"""Questions about a finished report."""

from fastapi import APIRouter

from inquest.api.access import Ctx, Responder, Viewer
from inquest.domain.base import Model
from inquest.domain.follow_up import FollowUp
from inquest.service import follow_ups

router = APIRouter(prefix="/investigations/{investigation_id}/questions", tags=["reports"])


class FollowUpQuestion(Model):
    text: str


class FollowUps(Model):
    items: list[FollowUp]


@router.post("")
def ask_follow_up(user: Responder, context: Ctx, investigation_id: str, body: FollowUpQuestion) -> FollowUp:
    """Answers from the report's evidence and new tool calls. The report and its offer do not change."""
    return follow_ups.ask(context, user, investigation_id, body.text)


@router.get("")
def list_follow_ups(_: Viewer, context: Ctx, investigation_id: str) -> FollowUps:
    """Oldest first."""
    return FollowUps(items=follow_ups.asked(context, investigation_id))
