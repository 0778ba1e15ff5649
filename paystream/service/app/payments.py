"""Taking and reading payments."""

import logging
import sqlite3
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Request, Response
from pydantic import BaseModel, Field

from app import clock, idempotency, money, receipts
from app.auth import Merchant
from app.db import Connection
from app.ids import new_id

log = logging.getLogger(__name__)
router = APIRouter()


class NewPayment(BaseModel):
    order_id: str = Field(max_length=64)
    customer_id: str
    amount: str = Field(pattern=money.AMOUNT_PATTERN)
    currency: str
    payment_method: str
    receipt_email: str | None = None


def present(payment: sqlite3.Row) -> dict:
    return {
        "id": payment["id"],
        "order_id": payment["order_id"],
        "customer_id": payment["customer_id"],
        "amount": money.from_minor(payment["amount_minor"]),
        "currency": payment["currency"],
        "status": payment["status"],
        "created_at": payment["created_at"],
    }


def load_payment(db: Connection, merchant_id: str, payment_id: str) -> sqlite3.Row:
    payment = db.one("SELECT * FROM payments WHERE id = ? AND merchant_id = ?", payment_id, merchant_id)
    if payment is None:
        raise HTTPException(404, "No such payment")
    return payment


@router.post("/v1/payments", status_code=201)
def create_payment(
    body: NewPayment,
    merchant_id: Merchant,
    request: Request,
    response: Response,
    idempotency_key: Annotated[str | None, Header()] = None,
):
    state = request.app.state
    details = body.model_dump(exclude={"receipt_email"})
    log.info("payment requested", extra={**details, "merchant_id": merchant_id, "idempotency_key": idempotency_key})
    if body.currency not in state.settings.currencies:
        log.warning("payment refused: currency %s is not enabled", body.currency)
        raise HTTPException(422, f"Currency {body.currency} is not enabled")

    with state.pool.connection() as db:
        if idempotency_key and (earlier := idempotency.find_payment_id(db, merchant_id, idempotency_key)):
            log.info("repeated request answered from the first", extra={"payment_id": earlier})
            response.status_code = 200
            return present(load_payment(db, merchant_id, earlier))

    payment_id = new_id("pay")
    amount_minor = money.to_minor(body.amount)
    charge = state.gateway.charge(payment_id, body.payment_method, amount_minor, body.currency)
    if charge["status"] == "declined":
        log.warning("card declined: %s", charge["reason"], extra={"order_id": body.order_id})
        raise HTTPException(402, "The card was declined")

    with state.pool.connection() as db:
        db.run(
            "INSERT INTO payments (id, merchant_id, order_id, customer_id, order_amount, amount_minor, currency,"
            " charge_id, status, created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'captured', ?)",
            *(payment_id, merchant_id, body.order_id, body.customer_id, body.amount, amount_minor, body.currency),
            *(charge["id"], clock.to_text(clock.now())),
        )
        if idempotency_key:
            idempotency.remember(db, merchant_id, idempotency_key, payment_id)
        if body.receipt_email:
            receipts.queue_receipt(db, payment_id, body.receipt_email)
        captured = {"payment_id": payment_id, "order_id": body.order_id, "amount_minor": amount_minor}
        log.info("payment captured", extra=captured)
        return present(load_payment(db, merchant_id, payment_id))


@router.get("/v1/payments/{payment_id}")
def get_payment(payment_id: str, merchant_id: Merchant, request: Request):
    with request.app.state.pool.connection() as db:
        return present(load_payment(db, merchant_id, payment_id))
