"""The rows that the database holds before the day begins."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

MERCHANTS = {"mer_books": "198.51.100.14", "mer_bikes": "198.51.100.62", "mer_coffee": "198.51.100.180"}
PASSWORD = "not-a-real-password"

EARLIER_PAYMENTS = """
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count)
INSERT INTO payments
    (id, merchant_id, order_id, customer_id, order_amount, amount_minor, currency, charge_id, status, created_at,
     reconciled)
SELECT printf('pay_%s%08d', :merchant, n), :merchant, 'ord_' || n, 'cus_' || (1000 + n % 9000), '20.00', 2000, 'EUR',
    'ch_' || n, 'settled', strftime('%Y-%m-%dT%H:%M:%SZ', :until - 200 * (:count - n), 'unixepoch'), 1
FROM numbers
"""


def api_key(merchant: str) -> str:
    return f"key-of-{merchant}"


def username(merchant: str) -> str:
    return f"{merchant.removeprefix('mer_')}-owner"


def seed(database: Path, payments: int, until: float) -> None:
    password_hash = hashlib.pbkdf2_hmac("sha256", PASSWORD.encode(), b"salt", 2000).hex()
    with closing(sqlite3.connect(database)) as db, db:
        for merchant in MERCHANTS:
            key_hash = hashlib.sha256(api_key(merchant).encode()).hexdigest()
            db.execute("INSERT INTO merchants VALUES (?, ?)", (merchant, key_hash))
            db.execute(
                "INSERT INTO users VALUES (?, ?, 'salt', 2000, ?)", (username(merchant), merchant, password_hash)
            )
            db.execute(EARLIER_PAYMENTS, {"merchant": merchant, "count": payments // len(MERCHANTS), "until": until})
