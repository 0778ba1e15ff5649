"""Questions about operational data."""

from fastapi import APIRouter
from pydantic import Field

from inquest.api.access import Ctx, Responder, Viewer
from inquest.domain.ask import Exchange, Turn
from inquest.domain.base import Model
from inquest.service import ask

router = APIRouter(prefix="/ask", tags=["ask"])


class DataQuestion(Model):
    question: str
    project: str | None = None
    uploads: list[str] = Field(default=[], max_length=20)
    earlier: list[Exchange] = Field(default=[], max_length=20)
    """The latest turns of the conversation, as they were answered."""


@router.get("")
def list_data(user: Viewer, context: Ctx) -> list[ask.DataOnOffer]:
    """The projects in which the user may ask, each with its configured data."""
    return ask.data_on_offer(context, user)


@router.post("")
def ask_about_data(user: Responder, context: Ctx, body: DataQuestion) -> Turn:
    """Answers one turn. The server stores nothing of the conversation."""
    return ask.ask(context, user, body.project, body.uploads, body.earlier, body.question)
