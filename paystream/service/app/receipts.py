"""Receipts go into an outbox, which the mailer empties."""

import logging
from email.headerregistry import Address

from app.db import Connection

log = logging.getLogger(__name__)


def queue_receipt(db: Connection, payment_id: str, email: str) -> None:
    """The money has moved by now, so a bad address must not fail the payment."""
    try:
        address = Address(addr_spec=email)
    except Exception:
        log.exception("could not queue receipt", extra={"payment_id": payment_id})
        return
    db.run("INSERT INTO receipt_outbox VALUES (?, ?)", payment_id, str(address))
