def test_a_payment_can_be_refunded_in_parts(client, pay):
    url = f"/v1/payments/{pay().json()['id']}"
    assert client.post(f"{url}/refunds", json={"amount": "10.00"}).status_code == 201
    assert client.post(f"{url}/refunds", json={"amount": "15.00"}).status_code == 201
    assert client.get(url).json()["status"] == "refunded"


def test_no_more_than_was_paid_is_refunded(client, pay):
    response = client.post(f"/v1/payments/{pay().json()['id']}/refunds", json={"amount": "30.00"})
    assert response.status_code == 409
