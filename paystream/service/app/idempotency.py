"""A client that repeats a request with the same Idempotency-Key gets the first payment back."""

from app.db import Connection


def find_payment_id(db: Connection, merchant_id: str, key: str) -> str | None:
    row = db.one("SELECT payment_id FROM idempotency_keys WHERE merchant_id = ? AND key = ?", merchant_id, key)
    return row["payment_id"] if row else None


def remember(db: Connection, merchant_id: str, key: str, payment_id: str) -> None:
    db.run("INSERT OR IGNORE INTO idempotency_keys VALUES (?, ?, ?)", merchant_id, key, payment_id)
