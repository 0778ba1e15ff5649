"""What a merchant has taken since a given time."""

from fastapi import APIRouter, HTTPException, Request

from app import clock, money
from app.auth import Merchant

router = APIRouter()

TOTALS = (
    "SELECT currency, count(*) AS payments, sum(amount_minor) AS total FROM payments"
    " WHERE merchant_id = ? AND created_at >= ? GROUP BY currency ORDER BY currency"
)


@router.get("/v1/reports/takings")
def takings(since: str, merchant_id: Merchant, request: Request):
    try:
        start = clock.parse(since)
    except ValueError:
        raise HTTPException(422, "since must be an ISO 8601 date or time") from None
    if start > clock.now():
        raise HTTPException(422, "since lies in the future")
    with request.app.state.pool.connection() as db:
        rows = db.run(TOTALS, merchant_id, clock.to_text(start))
    return {row["currency"]: {"payments": row["payments"], "total": money.from_minor(row["total"])} for row in rows}
