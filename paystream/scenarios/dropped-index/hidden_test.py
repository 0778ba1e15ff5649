from app.customers import HISTORY


def test_history_is_looked_up_by_customer(app, client, pay):
    pay(customer_id="cus_7")
    assert len(client.get("/v1/customers/cus_7/payments").json()["items"]) == 1
    with app.state.pool.connection() as db:
        plan = db.run(f"EXPLAIN QUERY PLAN {HISTORY}", "mer_test", "cus_7", 20)
    assert any("customer_id=?" in step["detail"] for step in plan)
