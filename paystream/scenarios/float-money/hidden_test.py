import pytest


@pytest.mark.parametrize(("amount", "minor"), [("19.99", 1999), ("0.29", 29), ("1.15", 115), ("1234567.89", 123456789)])
def test_the_exact_amount_is_charged(pay, cardgate, amount, minor):
    assert pay(amount=amount).json()["amount"] == amount
    assert cardgate.calls[0]["amount"] == minor
