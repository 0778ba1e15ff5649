import pytest


@pytest.mark.parametrize("key", ["6F9619FF-8B86-4011-B42D-00C04FC964FF", "Order-77", "order-78"])
def test_any_repeated_key_is_charged_once(pay, cardgate, key):
    first = pay(headers={"Idempotency-Key": key})
    assert pay(headers={"Idempotency-Key": key}).json() == first.json()
    assert len(cardgate.calls) == 1


def test_different_keys_are_different_payments(pay):
    assert pay(headers={"Idempotency-Key": "A"}).json()["id"] != pay(headers={"Idempotency-Key": "B"}).json()["id"]
