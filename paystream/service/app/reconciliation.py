"""Checks that what we charged is what was ordered. Cron calls it; the load balancer does not route /internal."""

import logging
from decimal import Decimal

from fastapi import APIRouter, Request

from app import money

log = logging.getLogger(__name__)
router = APIRouter()


@router.post("/internal/reconcile")
def reconcile(request: Request):
    with request.app.state.pool.connection() as db:
        payments = db.run("UPDATE payments SET reconciled = 1 WHERE reconciled = 0 RETURNING *")
    mismatches = 0
    for payment in payments:
        charged = money.from_minor(payment["amount_minor"])
        if Decimal(charged) != Decimal(payment["order_amount"]):
            mismatches += 1
            ordered = payment["order_amount"]
            log.error("ledger mismatch: ordered %s, charged %s", ordered, charged, extra={"payment_id": payment["id"]})
    log.info("reconciliation finished", extra={"checked": len(payments), "mismatches": mismatches})
    return {"checked": len(payments), "mismatches": mismatches}
