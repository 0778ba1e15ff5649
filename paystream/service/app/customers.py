"""A customer's payment history, shown on merchants' account pages."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from app.auth import Merchant
from app.payments import present

router = APIRouter()

HISTORY = "SELECT * FROM payments WHERE merchant_id = ? AND customer_id = ? ORDER BY created_at DESC LIMIT ?"


@router.get("/v1/customers/{customer_id}/payments")
def payment_history(
    customer_id: str, merchant_id: Merchant, request: Request, limit: Annotated[int, Query(ge=1, le=100)] = 20
):
    with request.app.state.pool.connection() as db:
        return {"items": [present(payment) for payment in db.run(HISTORY, merchant_id, customer_id, limit)]}
