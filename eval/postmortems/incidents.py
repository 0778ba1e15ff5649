"""Writes the logs, and where there is one the repository, of each incident. The data are synthetic."""

import json
import os
import random
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

_MIDNIGHT = datetime(2026, 3, 3, tzinfo=UTC)

Record = tuple[datetime, str, str]
"""Time, level and message."""


def at(clock: str) -> datetime:
    return _MIDNIGHT + timedelta(**dict(zip(("hours", "minutes", "seconds"), map(int, clock.split(":")), strict=False)))


@dataclass(frozen=True)
class Incident:
    service: str
    request: str
    status: int
    error: str
    noise: str
    """An error that is logged all day."""
    logs: tuple[str, str]
    failing: tuple[str, str]
    relapse: tuple[str, str]
    actions: tuple[tuple[str, str], ...]
    write: Callable[[str, Record], str]
    has_repository: bool = False

    def build(self, folder: Path, relapses: bool = False) -> list[str]:
        """Returns the flags that name its sources."""
        folder.mkdir(parents=True, exist_ok=True)
        records = sorted(self._records([self.failing, *[self.relapse] * relapses]))
        log = folder / f"{self.service}.log"
        log.write_text("".join(f"{self.write(self.service, record)}\n" for record in records))
        return ["--logs", str(log), *(["--repo", str(_repository(folder))] if self.has_repository else [])]

    def _records(self, spells: list[tuple[str, str]]) -> Iterator[Record]:
        chance, time = random.Random(self.service), at(self.logs[0])
        yield from ((at(clock), "INFO", message) for clock, message in self.actions)
        while (time := time + timedelta(seconds=chance.expovariate(1 / 6))) < at(self.logs[1]):
            request = chance.choice([self.request, self.request, "GET /status"])
            is_failing = any(at(start) <= time < at(end) for start, end in spells)
            fails = request == self.request and is_failing and chance.random() < 0.6
            if fails:
                yield time, "ERROR", self.error
            if chance.random() < 0.03:
                yield time, "ERROR", self.noise
            line = f"{request} {self.status if fails else 200} {chance.randint(20, 90)}ms"
            yield time + timedelta(milliseconds=5), "INFO", line


def _as_text(service: str, record: Record) -> str:
    time, level, message = record
    return f"{time.isoformat(timespec='milliseconds').replace('+00:00', 'Z')} {level} [{service}] {message}"


def _as_json(service: str, record: Record) -> str:
    time, level, message = record
    return json.dumps(
        {"time": time.isoformat(timespec="milliseconds"), "level": level, "service": service, "msg": message}
    )


def _as_logfmt(service: str, record: Record) -> str:
    time, level, message = record
    return f"ts={time:%Y-%m-%dT%H:%M:%SZ} level={level.lower()} service={service} msg={json.dumps(message)}"


_GOOD = 'def total(cart):\n    discount = cart.get("discount", 0)\n    return sum(cart["prices"]) - discount\n'
_BAD = _GOOD.replace('cart.get("discount", 0)', 'cart["promotion"]["discount"]')
_TRACEBACK = """Unhandled error while pricing a cart
Traceback (most recent call last):
  File "/srv/checkout/pricing.py", line 2, in total
    discount = cart["promotion"]["discount"]
KeyError: 'promotion'"""


def _repository(folder: Path) -> Path:
    repo = folder / "repo"
    repo.mkdir()
    history = [
        ("09:00", "Price carts", "pricing.py", _GOOD, "v2.8.0"),
        ("11:10", "Read discounts from the promotion", "pricing.py", _BAD, None),
        ("12:30", "Describe the release process", "README.md", "Tag a commit to release it.\n", "v2.8.1"),
    ]
    for clock, subject, name, text, tag in history:
        identity = {"NAME": "Developer", "EMAIL": "developer@example.com", "DATE": at(clock).isoformat()}
        variables = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
        (repo / name).write_text(text)
        for command in (
            ["init", "-qb", "main"],
            ["add", "."],
            ["commit", "-qm", subject],
            *([["tag", tag]] if tag else []),
        ):
            environment = os.environ | variables | {"GIT_CONFIG_GLOBAL": os.devnull}
            subprocess.run(["git", *command], cwd=repo, env=environment, check=True, capture_output=True)
    return repo


INCIDENTS = {
    "release": Incident(
        service="checkout",
        request="POST /checkout",
        status=502,
        error=_TRACEBACK,
        noise="Redis cache lookup failed: connection reset by peer",
        logs=("11:30", "17:00"),
        failing=("14:05", "14:50:40"),
        relapse=("15:40", "16:05"),
        actions=(
            ("11:30", "Deployed version 2.8.0"),
            ("14:04:10", "Deployed version 2.8.1"),
            ("14:50:20", "Rolling back to version 2.8.0"),
        ),
        write=_as_text,
        has_repository=True,
    ),
    "upstream": Incident(
        service="orders",
        request="POST /orders",
        status=504,
        error="Charge failed: request to api.cardgate.example timed out after 10s",
        noise="Could not send the receipt: SMTP mailbox unavailable",
        logs=("06:00", "12:00"),
        failing=("09:12", "09:47:30"),
        relapse=("10:30", "10:50"),
        actions=(("08:58", "Deployed version 5.2.0"), ("09:47", "Switched to the standby card provider")),
        write=_as_json,
    ),
    "disk": Incident(
        service="uploads",
        request="PUT /files",
        status=500,
        error="Cannot write /var/spool/uploads/part.tmp: No space left on device",
        noise="Thumbnail failed: unsupported image format",
        logs=("20:00", "26:30"),
        failing=("23:35", "24:20:30"),
        relapse=("25:15", "25:40"),
        actions=(),
        write=_as_logfmt,
    ),
}
