"""Seeded synthetic logs for measuring speed and memory. They say nothing about accuracy."""

import json
import random
import string
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, islice
from pathlib import Path

_VOCABULARY = """
    accepted account batch buffer cache charge checkpoint client closed commit completed connection consumer
    created deleted expired failed fetched flushed handler index invoice job lease loaded lock message offset
    opened order partition payment pool queue received refund replica request retry scheduled segment sent session
    shard snapshot started stored stream synced task timeout token transaction updated upload worker written
"""
_WORDS = _VOCABULARY.split()
_SERVICES = ("api", "billing", "checkout", "gateway", "inventory", "mailer", "search", "worker")
_STATEMENTS = 300
_REQUEST_SHARE = 0.1


def write_log(path: Path, style: str, lines: int) -> None:
    """`text` and `json` mix 300 statements with requests; in `varying`, most words are random letters."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(islice(_lines(style), lines))


def _lines(style: str) -> Iterator[str]:
    chance = random.Random(7)
    variables = _variables(chance, style)
    share = 0.7 if style == "varying" else 0.3
    statements = [
        (
            chance.choices(("INFO", "DEBUG", "WARNING", "ERROR"), (70, 15, 10, 5))[0],
            chance.choice(_SERVICES),
            [
                chance.choice(variables) if position > 1 and chance.random() < share else chance.choice(_WORDS)
                for position in range(chance.randint(5, 14))
            ],
        )
        for _ in range(_STATEMENTS)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, _STATEMENTS + 1)))
    now = datetime(2025, 3, 14, tzinfo=UTC)
    while True:
        now += timedelta(milliseconds=chance.randrange(20))
        level, service, parts = chance.choices(statements, cum_weights=weights)[0]
        if chance.random() < _REQUEST_SHARE:
            path = f"/{chance.choice(_WORDS[:12])}/{chance.randrange(10**6)}"
            level, message = "INFO", f"GET {path} {chance.choice((200, 200, 201, 404))} {chance.randrange(400)}ms"
        else:
            message = " ".join([part if isinstance(part, str) else part() for part in parts])
        stamp = now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        if style == "json":
            yield json.dumps({"time": stamp, "level": level.lower(), "service": service, "message": message}) + "\n"
        else:
            yield f"{stamp} {level} [{service}] {message}\n"


def _variables(chance: random.Random, style: str) -> list[Callable[[], str]]:
    def letters() -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=7))

    if style == "varying":
        return [letters]
    names = [letters() for _ in range(2000)]
    return [
        lambda: str(chance.randrange(10**5)),
        lambda: f"{chance.random() * 900:.1f}ms",
        lambda: f"10.{chance.randrange(256)}.{chance.randrange(256)}.{chance.randrange(256)}",
        lambda: str(uuid.UUID(int=chance.getrandbits(128))),
        lambda: f"id={chance.getrandbits(48):x}",
        lambda: f"/var/data/{chance.randrange(999)}.db",
        lambda: f"user={chance.choice(names)}",
    ]
