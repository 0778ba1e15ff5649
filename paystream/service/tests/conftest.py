import json

import httpx
import pytest
from fastapi.testclient import TestClient

from app.auth import hash_key
from app.main import create_app


class FakeCardgate:
    def __init__(self):
        self.calls = []
        self.failures = []

    def __call__(self, request):
        body = json.loads(request.content)
        self.calls.append(body)
        if self.failures:
            return httpx.Response(self.failures.pop(0))
        if body.get("source") == "pm_declined":
            return httpx.Response(200, json={"status": "declined", "reason": "insufficient_funds"})
        return httpx.Response(200, json={"id": f"ch_{len(self.calls)}", "status": "succeeded"})


@pytest.fixture
def cardgate():
    return FakeCardgate()


@pytest.fixture
def app(tmp_path, monkeypatch, cardgate):
    monkeypatch.setenv("DATABASE_PATH", str(tmp_path / "paystream.db"))
    app = create_app(httpx.MockTransport(cardgate))
    with app.state.pool.connection() as db:
        db.run("INSERT INTO merchants VALUES ('mer_test', ?)", hash_key("test-key"))
    return app


@pytest.fixture
def client(app):
    with TestClient(app, headers={"Authorization": "Bearer test-key"}) as client:
        yield client


@pytest.fixture
def pay(client):
    def pay(headers=None, **changes):
        body = {
            "order_id": "ord_1",
            "customer_id": "cus_1",
            "amount": "25.00",
            "currency": "EUR",
            "payment_method": "pm_visa",
        }
        return client.post("/v1/payments", json=body | changes, headers=headers)

    return pay
