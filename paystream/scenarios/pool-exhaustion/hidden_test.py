def test_refused_refunds_leave_the_pool_whole(app, client, pay):
    payment_id = pay().json()["id"]
    for _ in range(app.state.pool.size * 3):
        assert client.post(f"/v1/payments/{payment_id}/refunds", json={"amount": "99.00"}).status_code == 409
        assert client.post("/v1/payments/pay_missing/refunds", json={"amount": "1.00"}).status_code == 404
    assert client.post(f"/v1/payments/{payment_id}/refunds", json={"amount": "25.00"}).status_code == 201
