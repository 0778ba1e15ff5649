def test_takings_are_summed_by_currency(client, pay):
    pay(amount="10.00")
    pay(amount="2.50")
    response = client.get("/v1/reports/takings", params={"since": "2020-01-01T00:00:00Z"})
    assert response.json() == {"EUR": {"payments": 2, "total": "12.50"}}


def test_since_must_be_a_time(client):
    assert client.get("/v1/reports/takings", params={"since": "yesterday"}).status_code == 422
