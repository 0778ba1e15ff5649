"""The API speaks decimal strings; the gateway and the ledger count minor units."""

from decimal import Decimal

AMOUNT_PATTERN = r"^\d{1,7}(\.\d{1,2})?$"


def to_minor(amount: str) -> int:
    return int(Decimal(amount) * 100)


def from_minor(minor: int) -> str:
    return f"{minor // 100}.{minor % 100:02d}"
