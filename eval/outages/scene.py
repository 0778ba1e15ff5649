"""Two hours of a system's life, on a clock that counts minutes from noon, and the files that it leaves."""

import csv
import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from harness.cases import Case, Expectation
from outages.formats import Fields, Format, iso

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)
ONSET = 87
"""13:27 UTC."""
END = 120
ROUTES = ("/api/products", "/api/cart", "/api/orders", "/api/search", "/api/account")
Curve = Callable[[float], float]


def clock(minute: float) -> datetime:
    return NOON + timedelta(minutes=minute)


def step(before: float, after: float, at: float = ONSET) -> Curve:
    return lambda minute: after if minute >= at else before


def flat(level: float) -> Curve:
    return step(level, level)


@dataclass
class Log:
    format: Format
    common: Fields
    records: list[tuple[float, str]] = field(default_factory=list)

    def __call__(self, minute: float, level: str, message: str, /, **fields: Any) -> None:
        self.records.append((minute, self.format(clock(minute), level, message, {**self.common, **fields})))


class Scene(random.Random):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder.name)
        self.folder = folder
        self.args: list[str] = []
        self._logs: dict[Path, Log] = {}

    def file(self, flag: str, name: str) -> Path:
        self.args += [flag, name]
        return self.folder / name

    def log(self, name: str, style: Format, /, **common: Any) -> Log:
        return self._logs.setdefault(self.file("--logs", name), Log(style, common))

    def times(self, per_minute: float, start: float = 0, end: float = END) -> Iterator[float]:
        while (start := start + self.expovariate(per_minute)) < end:
            yield start

    def about(self, value: float, spread: float = 0.25) -> float:
        return value * self.lognormvariate(0, spread)

    def address(self) -> str:
        return f"198.51.100.{self.randint(1, 250)}"

    def request(self, log: Log, minute: float, /, **fields: Any) -> None:
        usual = {
            "method": "GET",
            "path": self.choice(ROUTES),
            "status": self.choices((200, 304, 404, 401, 500), (920, 40, 25, 12, 3))[0],
            "duration_ms": round(self.about(45, 0.5)),
            "client": self.address(),
        }
        log(minute, "info", "request completed", **{**usual, **fields})

    def traffic(self, log: Log, per_minute: float = 15, start: float = 0, end: float = END, **fields: Any) -> None:
        for minute in self.times(per_minute, start, end):
            self.request(log, minute, **fields)

    def noise(self, log: Log, start: float = 0, end: float = END) -> None:
        """What an application complains of on any day, and one harmless novelty just before the trouble."""
        for minute in self.times(0.5, start, end):
            log(minute, "error", f"failed to send analytics event {self.getrandbits(32):08x}: connection reset by peer")
        for minute in self.times(0.7, start, end):
            log(minute, "warn", f"client {self.address()} uses deprecated API version v1")
        if start < ONSET - 3 < end:
            log(ONSET - 3, "warn", "feature flag new-footer is not defined, using the default")

    def _samples(self, curve: Curve) -> list[float]:
        return [round(self.about(curve(minute), 0.04), 4) for minute in range(END)]

    def table(self, name: str, flag: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        with self.file(flag, name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])

    def wide_metrics(self, curves: Mapping[str, Curve]) -> None:
        times = [f"{clock(minute):%Y-%m-%d %H:%M:%S}" for minute in range(END)]
        rows = list(zip(times, *map(self._samples, curves.values()), strict=True))
        self.table("metrics.csv", "--metrics", ["Time", *curves], rows)

    def long_metrics(self, labels: Sequence[str], curves: Mapping[tuple[str, ...], Curve]) -> None:
        rows = [
            (iso(clock(minute)), *key, value)
            for key, curve in curves.items()
            for minute, value in enumerate(self._samples(curve))
        ]
        self.table("metrics.csv", "--metrics", ["timestamp", *labels, "value"], rows)

    def prometheus(self, labels: Sequence[str], curves: Mapping[tuple[str, ...], Curve]) -> None:
        result = [
            {
                "metric": {name: value for name, value in zip(("__name__", *labels), key, strict=True) if value},
                "values": [
                    [clock(minute).timestamp(), str(value)] for minute, value in enumerate(self._samples(curve))
                ],
            }
            for key, curve in curves.items()
        ]
        self.json("--metrics", "range.json", {"status": "success", "data": {"resultType": "matrix", "result": result}})

    def json(self, flag: str, name: str, content: object) -> None:
        self.file(flag, name).write_text(json.dumps(content), "utf-8")

    def write_logs(self) -> None:
        for path, log in self._logs.items():
            path.write_text("".join(f"{text}\n" for _, text in sorted(log.records)), "utf-8")


Script = Callable[[Scene], None]


@dataclass(frozen=True)
class Incident:
    description: str
    expect: Expectation
    script: Script

    def stage(self, folder: Path) -> Case:
        folder.mkdir(parents=True, exist_ok=True)
        scene = Scene(folder)
        self.script(scene)
        scene.write_logs()
        case = Case(folder=folder, id=folder.name, description=self.description, args=scene.args, expect=self.expect)
        case.save()
        return case


INCIDENTS: dict[str, Incident] = {}


def incident(description: str, *summary: str, **expected: Any) -> Callable[[Script], Script]:
    """Register a script under its name, with the patterns that the root cause's summary must match."""
    expect = Expectation(**{"outcome": "root_cause", "blameless": True, "summary": list(summary), **expected})

    def register(script: Script) -> Script:
        INCIDENTS[script.__name__.replace("_", "-")] = Incident(description, expect, script)
        return script

    return register
