"""Webhooks of alerting systems, and the alerts behind an investigation."""

import asyncio
from typing import Annotated, get_args

from fastapi import APIRouter, Path, Request

from inquest.api.access import Anyone, Ctx, Viewer
from inquest.domain.alerts import Acknowledgement, AlertSource, IncidentAlerts
from inquest.domain.errors import NotFoundError
from inquest.intake.alerts.linking import alerts_of
from inquest.intake.alerts.receiving import receive

router = APIRouter(tags=["alerts"])

_SOURCES: dict[str, AlertSource] = {source: source for source in get_args(AlertSource)}
SourceName = Annotated[str, Path(json_schema_extra={"enum": [*_SOURCES]})]
_VENDORS_BODY = {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}


@router.post("/alerts/{source}", openapi_extra={"requestBody": _VENDORS_BODY})
async def receive_alerts(_: Anyone, context: Ctx, source: SourceName, request: Request) -> Acknowledgement:
    """Takes the vendor's own payload, with its signature or the alert secret as a bearer token."""
    if source not in _SOURCES:
        raise NotFoundError(f"There is no alert source {source[:40]!r}; choose one of: {', '.join(_SOURCES)}.")
    return await asyncio.to_thread(receive, context, _SOURCES[source], request.headers, await request.body())


@router.get("/investigations/{investigation_id}/alerts")
def list_alerts(user: Viewer, context: Ctx, investigation_id: str) -> IncidentAlerts:
    """The alerts that were folded into it, and other incidents with its cause."""
    return alerts_of(context, user, investigation_id)
