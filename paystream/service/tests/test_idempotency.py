def test_a_repeated_request_is_charged_once(pay, cardgate):
    first = pay(headers={"Idempotency-Key": "checkout-1"})
    second = pay(headers={"Idempotency-Key": "checkout-1"})
    assert (second.status_code, second.json()) == (200, first.json())
    assert len(cardgate.calls) == 1
