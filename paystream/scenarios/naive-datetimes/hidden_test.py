import pytest


@pytest.mark.parametrize("since", ["2020-01-01", "2020-01-01T08:30:00", "2020-01-01T08:30:00+02:00"])
def test_a_time_without_a_zone_is_utc(client, pay, since):
    pay(amount="10.00")
    response = client.get("/v1/reports/takings", params={"since": since})
    assert response.json() == {"EUR": {"payments": 1, "total": "10.00"}}


def test_the_future_is_still_refused(client):
    assert client.get("/v1/reports/takings", params={"since": "2999-01-01"}).status_code == 422
