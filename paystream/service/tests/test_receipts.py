def test_a_bad_address_does_not_fail_the_payment(app, pay):
    assert pay(receipt_email="buyer@example.com").status_code == 201
    assert pay(receipt_email="buyer@example.com;").status_code == 201
    with app.state.pool.connection() as db:
        assert [row["address"] for row in db.run("SELECT address FROM receipt_outbox")] == ["buyer@example.com"]
