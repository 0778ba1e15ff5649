"""Full and partial refunds."""

import logging

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from app import clock, money
from app.auth import Merchant
from app.ids import new_id
from app.payments import load_payment

log = logging.getLogger(__name__)
router = APIRouter()

REFUNDED = "SELECT coalesce(sum(amount_minor), 0) AS total FROM refunds WHERE payment_id = ?"


class NewRefund(BaseModel):
    amount: str = Field(pattern=money.AMOUNT_PATTERN)


@router.post("/v1/payments/{payment_id}/refunds", status_code=201)
def create_refund(payment_id: str, body: NewRefund, merchant_id: Merchant, request: Request):
    state = request.app.state
    log.info("refund requested", extra={"payment_id": payment_id, "amount": body.amount})
    amount_minor = money.to_minor(body.amount)
    with state.pool.connection() as db:
        payment = load_payment(db, merchant_id, payment_id)
        remaining = payment["amount_minor"] - db.one(REFUNDED, payment_id)["total"]
        if amount_minor > remaining:
            raise HTTPException(409, f"Only {money.from_minor(remaining)} is left to refund")

    refund_id = new_id("ref")
    state.gateway.refund(refund_id, payment["charge_id"], amount_minor)
    with state.pool.connection() as db:
        created_at = clock.to_text(clock.now())
        db.run("INSERT INTO refunds VALUES (?, ?, ?, ?)", refund_id, payment_id, amount_minor, created_at)
        if amount_minor == remaining:
            db.run("UPDATE payments SET status = 'refunded' WHERE id = ?", payment_id)
    log.info("refund issued", extra={"payment_id": payment_id, "refund_id": refund_id})
    return {"id": refund_id, "payment_id": payment_id, "amount": money.from_minor(amount_minor)}
