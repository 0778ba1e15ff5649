"""Stands in for the card gateway, as the service's docs describe it."""

import json
import math
import random

import httpx

from paystream.recorder.clock import Clock

OUTAGE_CHANCE = 0.07
DECLINE_CHANCE = 0.06
TOO_SOON_SECONDS = 0.1


class Cardgate:
    def __init__(self, clock: Clock, chance: random.Random) -> None:
        self.clock = clock
        self.chance = chance
        self.hangs_from = math.inf
        self._down_until = 0.0
        self._last_refusal = 0.0
        self._hasty_retries = 0
        self._references: set[str] = set()

    def __call__(self, request: httpx.Request) -> httpx.Response:
        if self.clock.now() > self.hangs_from and self.chance.random() < 0.9:
            self.clock.wait(request.extensions["timeout"]["read"])
            raise httpx.ReadTimeout("The read operation timed out", request=request)
        body = json.loads(request.content)
        if body["reference"] not in self._references and self.chance.random() < OUTAGE_CHANCE:
            self._down_until = self.clock.now() + self.chance.uniform(0.15, 1)
        self._references.add(body["reference"])
        if self.clock.now() < self._down_until:
            return self._refuse()
        self.clock.wait(self.chance.uniform(0.08, 0.22))
        if "source" in body and self.chance.random() < DECLINE_CHANCE:
            reason = self.chance.choice(["insufficient_funds", "expired_card", "do_not_honor"])
            return httpx.Response(200, json={"status": "declined", "reason": reason})
        return httpx.Response(200, json={"id": f"ch_{self.chance.getrandbits(48):012x}", "status": "succeeded"})

    def _refuse(self) -> httpx.Response:
        hasty = self.clock.now() - self._last_refusal < TOO_SOON_SECONDS
        self._hasty_retries = self._hasty_retries + 1 if hasty else 0
        self.clock.wait(0.012)
        self._last_refusal = self.clock.now()
        return httpx.Response(429 if self._hasty_retries > 1 else 503)
