def send(client, kind, payment_id):
    data = {"reference": payment_id, "billing": {"country": "DE"}}
    return client.post("/webhooks/cardgate", json={"id": "evt_1", "type": kind, "data": data})


def test_settlement_updates_the_payment(client, pay):
    payment_id = pay().json()["id"]
    assert send(client, "charge.settled", payment_id).json() == {"handled": True}
    assert client.get(f"/v1/payments/{payment_id}").json()["status"] == "settled"


def test_other_events_are_acknowledged(client):
    assert send(client, "payout.created", "pay_1").json() == {"handled": False}
