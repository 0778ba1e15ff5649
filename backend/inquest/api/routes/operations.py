"""For load balancers and monitoring."""

from typing import Literal

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from inquest.api.access import Anyone, Ctx, Viewer
from inquest.domain.access import EVERY_PROJECT
from inquest.domain.base import Model
from inquest.store.database import StoreError

router = APIRouter(tags=["operations"])


class Health(Model):
    status: Literal["ok"] = "ok"


@router.head("/health", include_in_schema=False)
@router.get("/health")
async def get_health(_: Anyone) -> Health:
    return Health()


@router.head("/ready", include_in_schema=False)
@router.get("/ready")
def get_readiness(_: Anyone, context: Ctx) -> Health:
    """503 while the store cannot be reached."""
    try:
        context.database.ping()
    except StoreError as error:
        # Anyone may ask, so the store's address stays out of the answer.
        raise StoreError("The store cannot be reached; run `inquest doctor` on the server.") from error
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(user: Viewer, request: Request) -> PlainTextResponse:
    user.require("viewer", EVERY_PROJECT)
    return PlainTextResponse(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)
