def test_history_holds_only_that_customer(client, pay):
    pay(customer_id="cus_1")
    pay(customer_id="cus_2")
    items = client.get("/v1/customers/cus_2/payments").json()["items"]
    assert [item["customer_id"] for item in items] == ["cus_2"]
