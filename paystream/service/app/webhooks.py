"""Events from Cardgate. The load balancer admits them by client certificate."""

import logging

from fastapi import APIRouter, Request
from pydantic import BaseModel

log = logging.getLogger(__name__)
router = APIRouter()

STATUS_AFTER = {
    "charge.settled": "settled",
    "charge.disputed": "disputed",
}


class Event(BaseModel):
    id: str
    type: str
    data: dict


@router.post("/webhooks/cardgate")
def receive_event(event: Event, request: Request):
    log.info("webhook received", extra={"payload": event.model_dump()})
    if event.type not in STATUS_AFTER:
        log.warning("ignoring webhook of type %s", event.type)
        return {"handled": False}

    billing = event.data.get("billing") or {}
    country = billing.get("country")
    with request.app.state.pool.connection() as db:
        updated = db.run(
            "UPDATE payments SET status = ?, billing_country = ? WHERE id = ? RETURNING id",
            *(STATUS_AFTER[event.type], country, event.data["reference"]),
        )
    return {"handled": bool(updated)}
