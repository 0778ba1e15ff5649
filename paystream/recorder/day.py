"""The timetable of one recording."""

import random
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from paystream.recorder.host import Host
from paystream.recorder.traffic import Traffic

MINUTE, HOUR = 60, 3600
Appointment = tuple[float, Callable[[], Awaitable[object]]]


@dataclass(frozen=True)
class Plan:
    releases: list[str]
    logs: str
    seed: str
    deployed_at: float
    conditions: str
    earlier_payments: int

    @property
    def start(self) -> float:
        return self.deployed_at - 3 * HOUR

    @property
    def trouble(self) -> float:
        """When the conditions change: soon enough after the deploy to make it look guilty."""
        return self.deployed_at + 9 * MINUTE

    @property
    def end(self) -> float:
        return self.deployed_at + 100 * MINUTE


class Day:
    def __init__(self, plan: Plan, host: Host, chance: random.Random) -> None:
        self.plan = plan
        self.host = host
        self.chance = chance
        self.traffic = Traffic(host, chance)

    async def run(self) -> None:
        for moment, act in sorted([*self._routine(), *self._conditions()], key=lambda appointment: appointment[0]):
            self.host.clock.wait_until(moment)
            await act()

    def _routine(self) -> Iterator[Appointment]:
        plan = self.plan
        yield from ((moment, self.traffic.visit) for moment in self._arrivals(plan.start, plan.end, every=30))
        yield from ((moment, self._probe) for moment in _multiples(5 * MINUTE, plan.start, plan.end))
        yield from ((moment, self._reconcile) for moment in _multiples(30 * MINUTE, plan.start, plan.end))
        if len(plan.releases) > 1:
            yield plan.deployed_at, self._deploy

    def _conditions(self) -> Iterator[Appointment]:
        start, end = self.plan.trouble, self.plan.end
        match self.plan.conditions:
            case "busy":
                yield from ((moment, self.traffic.visit) for moment in self._arrivals(start, end, every=45))
            case "password_guessing":
                yield from ((moment, self.traffic.guess_password) for moment in self._arrivals(start, end, every=12))
            case "gateway_timeouts":
                self.host.cardgate.hangs_from = start
            case "out_of_memory":
                yield start, self._tighten_memory
                yield from ((moment, self._kill) for moment in self._arrivals(start + 20, end, every=4 * MINUTE))

    def _arrivals(self, moment: float, end: float, every: float) -> Iterator[float]:
        while (moment := moment + self.chance.uniform(0.1, 1.9) * every) < end:
            yield moment

    async def _probe(self) -> None:
        await self.host.request("10.0.0.2", "GET", "/health")

    async def _reconcile(self) -> None:
        command = "curl -fsS -X POST http://127.0.0.1:8000/internal/reconcile"
        self.host.say(f"CRON[{self.chance.randint(3000, 30000)}]", f"(paystream) CMD ({command})")
        await self.host.request("127.0.0.1", "POST", "/internal/reconcile")

    async def _deploy(self) -> None:
        self.host.deploy(Path(self.plan.releases[-1]))

    async def _tighten_memory(self) -> None:
        command = "/usr/bin/systemctl set-property paystream.service MemoryMax=64M"
        self.host.say("sudo", f"provision : PWD=/home/provision ; USER=root ; COMMAND={command}")

    async def _kill(self) -> None:
        self.host.run_out_of_memory(resident_kb=self.chance.randint(62_900, 64_200))


def _multiples(step: int, start: float, end: float) -> range:
    return range((int(start) // step + 1) * step, int(end), step)
