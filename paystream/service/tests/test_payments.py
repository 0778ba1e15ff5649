def test_a_payment_is_charged_and_can_be_read_back(client, pay, cardgate):
    created = pay(amount="12.50")
    assert created.status_code == 201
    assert cardgate.calls[0]["amount"] == 1250
    assert client.get(f"/v1/payments/{created.json()['id']}").json() == created.json()


def test_a_declined_card_is_a_402(pay):
    assert pay(payment_method="pm_declined").status_code == 402


def test_a_currency_that_is_not_enabled_is_refused(pay, cardgate):
    assert pay(currency="CHF").status_code == 422
    assert cardgate.calls == []


def test_an_unknown_key_is_refused(pay):
    assert pay(headers={"Authorization": "Bearer other"}).status_code == 401


def test_an_unknown_payment_is_a_404(client):
    assert client.get("/v1/payments/pay_missing").status_code == 404
