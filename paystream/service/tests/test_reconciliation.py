def test_each_payment_is_checked_once(client, pay):
    pay()
    assert client.post("/internal/reconcile").json() == {"checked": 1, "mismatches": 0}
    assert client.post("/internal/reconcile").json() == {"checked": 0, "mismatches": 0}
