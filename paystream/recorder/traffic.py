"""What merchants, the gateway and strangers send. It is the same whatever the release, and knows of no bug."""

import random
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx

from paystream.recorder.host import Host
from paystream.recorder.seed import MERCHANTS, PASSWORD, api_key, username

CARDGATE_ADDRESS = "192.0.2.10"
GUESSER_ADDRESS = "203.0.113.77"
PRICES = ["4.50", "8.20", "12.00", "16.90", "19.99", "24.95", "25.00", "32.30", "39.00", "49.99", "64.10", "120.00"]


@dataclass(frozen=True)
class Payment:
    merchant: str
    id: str
    amount: str


class Traffic:
    def __init__(self, host: Host, chance: random.Random) -> None:
        self.host = host
        self.chance = chance
        self._orders = 70_000
        self._unsettled: list[Payment] = []

    async def visit(self) -> None:
        weights = {
            self.buy: 42,
            self.send_webhook: 24,
            self.read_history: 14,
            self.read_report: 8,
            self.sign_in: 5,
            self.scan: 3,
        }
        await self.chance.choices(list(weights), list(weights.values()))[0]()

    async def buy(self) -> None:
        chance, merchant = self.chance, self._merchant()
        self._orders += chance.randint(1, 3)
        order = {
            "order_id": f"ord_{self._orders}",
            "customer_id": self._customer(),
            "amount": chance.choice(PRICES),
            "currency": chance.choices(["EUR", "GBP", "USD"], [6, 2, 1])[0],
            "payment_method": f"pm_{chance.getrandbits(40):010x}",
            "receipt_email": chance.choices([None, "buyer@example.com", "buyer@example.com;"], [10, 9, 1])[0],
        }
        # Phones make upper-case UUIDs, and repeat a request when they lose the answer.
        from_phone = chance.random() < 0.4
        headers = {"Idempotency-Key": str(uuid.uuid4()).upper() if from_phone else str(uuid.uuid4())}
        response = await self._call(merchant, "POST", "/v1/payments", headers, json=order)
        if response.status_code != 201:
            return
        if chance.random() < (0.3 if from_phone else 0.04):
            await self._call(merchant, "POST", "/v1/payments", headers, json=order)
        payment = Payment(merchant, response.json()["id"], response.json()["amount"])
        self._unsettled.append(payment)
        if chance.random() < 0.3:
            await self._call(merchant, "GET", f"/v1/payments/{payment.id}")
        if chance.random() < 0.16:
            await self._refund(payment)

    async def send_webhook(self) -> None:
        chance = self.chance
        event: dict[str, Any] = {"id": f"evt_{chance.getrandbits(48):012x}", "type": "balance.updated", "data": {}}
        if self._unsettled and chance.random() < 0.9:
            from_wallet = chance.random() < 0.25
            event["type"] = "charge.settled"
            event["data"] = {
                "reference": self._unsettled.pop(0).id,
                "method": "wallet" if from_wallet else "card",
                "billing": None if from_wallet else {"country": chance.choice(["DE", "FR", "GB", "US"])},
            }
        for _ in range(3):
            if (await self.host.request(CARDGATE_ADDRESS, "POST", "/webhooks/cardgate", json=event)).is_success:
                return
            self.host.clock.wait(4)

    async def read_history(self) -> None:
        await self._call(self._merchant(), "GET", f"/v1/customers/{self._customer()}/payments")

    async def read_report(self) -> None:
        start = datetime.now(UTC) - timedelta(days=self.chance.randint(0, 2))
        since = start.strftime(self.chance.choice(["%Y-%m-%d", "%Y-%m-%dT00:00:00Z"]))
        await self._call(self._merchant(), "GET", f"/v1/reports/takings?since={since}")

    async def sign_in(self) -> None:
        merchant, address = self._merchant(), f"198.51.100.{self.chance.randint(200, 220)}"
        for password in ["mistyped", PASSWORD][self.chance.random() > 0.25 :]:
            credentials = {"username": username(merchant), "password": password}
            await self.host.request(address, "POST", "/v1/sessions", json=credentials)
            self.host.clock.wait(5)

    async def scan(self) -> None:
        path = self.chance.choice(["/wp-login.php", "/.env", "/admin", "/robots.txt"])
        await self.host.request(f"203.0.113.{self.chance.randint(100, 250)}", "GET", path)

    async def guess_password(self) -> None:
        account = self.chance.choice(["admin", "root", "support", "finance", *map(username, MERCHANTS)])
        credentials = {"username": account, "password": f"guess-{self.chance.getrandbits(20)}"}
        await self.host.request(GUESSER_ADDRESS, "POST", "/v1/sessions", json=credentials)

    async def _refund(self, payment: Payment) -> None:
        """People click twice."""
        for _ in range(self.chance.choice([1, 2, 2])):
            path = f"/v1/payments/{payment.id}/refunds"
            await self._call(payment.merchant, "POST", path, json={"amount": payment.amount})

    async def _call(
        self, merchant: str, method: str, path: str, headers: dict[str, str] | None = None, json: object = None
    ) -> httpx.Response:
        self.host.clock.wait(self.chance.uniform(0.4, 2.5))
        headers = {"Authorization": f"Bearer {api_key(merchant)}", **(headers or {})}
        return await self.host.request(MERCHANTS[merchant], method, path, headers=headers, json=json)

    def _merchant(self) -> str:
        return self.chance.choice(list(MERCHANTS))

    def _customer(self) -> str:
        return f"cus_{self.chance.randint(1000, 9999)}"
