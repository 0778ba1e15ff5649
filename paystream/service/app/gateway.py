"""The client for Cardgate, our card gateway."""

import logging
import time

import httpx

from app.config import Settings

log = logging.getLogger(__name__)
RETRYABLE = {429, 502, 503}


class GatewayUnavailable(Exception):
    pass


class Gateway:
    def __init__(self, settings: Settings, transport: httpx.BaseTransport | None = None) -> None:
        self.attempts = settings.gateway_attempts
        self.http = httpx.Client(base_url=settings.gateway_url, timeout=settings.gateway_timeout, transport=transport)
        self.http.headers["User-Agent"] = f"paystream/{settings.release}"

    def charge(self, reference: str, payment_method: str, amount_minor: int, currency: str) -> dict:
        body = {"reference": reference, "source": payment_method, "amount": amount_minor, "currency": currency}
        return self._post("/v2/charges", body)

    def refund(self, reference: str, charge_id: str, amount_minor: int) -> dict:
        return self._post("/v2/refunds", {"reference": reference, "charge": charge_id, "amount": amount_minor})

    def _post(self, path: str, body: dict) -> dict:
        """Cardgate treats a repeated reference as one request, so every call is safe to retry."""
        delay = 0.2
        for attempt in range(1, self.attempts + 1):
            try:
                response = self.http.post(path, json=body)
                if response.status_code not in RETRYABLE:
                    return response.raise_for_status().json()
                problem = f"HTTP {response.status_code} {response.reason_phrase}"
            except httpx.TransportError as error:
                problem = f"{type(error).__name__}: {error}"
            log.warning("gateway call failed: %s", problem, extra={"host": self.http.base_url.host, "attempt": attempt})
            if attempt < self.attempts:
                time.sleep(delay)
                delay *= 2
        raise GatewayUnavailable(f"{self.http.base_url.host} failed {self.attempts} times, last with {problem}")
