import pytest


@pytest.mark.parametrize("details", [{"billing": None}, {}, {"billing": {"country": None}}])
def test_a_charge_without_billing_details_settles(client, pay, details):
    payment_id = pay().json()["id"]
    event = {"id": "evt_1", "type": "charge.settled", "data": {"reference": payment_id, **details}}
    assert client.post("/webhooks/cardgate", json=event).json() == {"handled": True}
    assert client.get(f"/v1/payments/{payment_id}").json()["status"] == "settled"
