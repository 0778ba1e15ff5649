"""An investigation's events, as a stream that can be resumed."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from pydantic import BeforeValidator
from sse_starlette import EventSourceResponse, ServerSentEvent

from inquest.api.access import Ctx, Server, Viewer
from inquest.domain.events import StoredEvent
from inquest.service import investigations

router = APIRouter(prefix="/investigations/{investigation_id}", tags=["events"])

_LAST_ID = 2**31 - 1
_STALLED_READER_SECONDS = 60
_EMPTY_MEANS_NONE_SEEN = BeforeValidator(lambda given: given or 0)


@router.get(
    "/events",
    response_class=EventSourceResponse,
    responses={
        200: {
            "description": "Each message's data is a StoredEvent. Open while the investigation is queued or running."
        },
        204: {"description": "The investigation is at rest, and no event is left."},
    },
)
async def stream_events(
    _: Viewer,
    server: Server,
    investigation_id: str,
    after: Annotated[int, Query(ge=0, le=_LAST_ID, description="Stands in for Last-Event-ID.")] = 0,
    last_event_id: Annotated[int, Header(ge=0, le=_LAST_ID), _EMPTY_MEANS_NONE_SEEN] = 0,
) -> Response:
    seen = max(after, last_event_id)
    last, is_active = await server.broadcaster.progress(investigation_id)
    if not is_active and seen >= last:
        return Response(status_code=204)

    async def messages() -> AsyncIterator[bytes]:
        async with aclosing(server.broadcaster.follow(investigation_id, seen)) as batches:
            async for batch in batches:
                yield b"".join(ServerSentEvent(data, id=str(id_), sep="\n").encode() for id_, data in batch)

    return EventSourceResponse(messages(), sep="\n", send_timeout=_STALLED_READER_SECONDS)


@router.get("/trace")
def list_events(
    _: Viewer, context: Ctx, investigation_id: str, after: Annotated[int, Query(ge=0, le=_LAST_ID)] = 0
) -> list[StoredEvent]:
    """The events so far, in one answer."""
    return investigations.events(context, investigation_id, after)
