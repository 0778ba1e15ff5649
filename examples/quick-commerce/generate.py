"""Writes store_hours.csv: two weeks of invented quick-commerce stores, hour by hour, with some trouble planted."""

import csv
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

STORES = {
    "Bengaluru": {"BLR-Indiranagar": 1.3, "BLR-Koramangala": 1.0},
    "Mumbai": {"MUM-Andheri": 1.2, "MUM-Bandra": 0.9, "MUM-Powai": 0.6},
    "Pune": {"PUN-Baner": 0.7, "PUN-Kothrud": 0.5},
}
FIRST_DAY, DAYS = date(2026, 4, 13), 14
DEMAND = dict(
    zip(range(6, 24), [30, 55, 80, 90, 75, 60, 70, 75, 55, 50, 60, 80, 100, 120, 125, 105, 75, 40], strict=True)
)
TROUBLE = {
    ("BLR-Koramangala", "2026-04-22"): {
        8: {"demand"},
        9: {"demand", "pile-up"},
        10: {"pile-up", "booking"},
        11: {"pile-up"},
        22: {"booking", "attendance"},
    },
    ("BLR-Indiranagar", "2026-04-22"): {19: {"attendance"}},
    ("MUM-Bandra", "2026-04-18"): {19: {"demand"}, 20: {"demand", "pile-up"}},
    ("PUN-Baner", "2026-04-25"): {7: {"booking"}, 8: {"booking"}},
}


def store_hours() -> Iterator[dict[str, object]]:
    chance = random.Random(7)
    for day in (str(FIRST_DAY + timedelta(offset)) for offset in range(DAYS)):
        for city, stores in STORES.items():
            for store, size in stores.items():
                for hour, demand in DEMAND.items():
                    trouble = TROUBLE.get((store, day), {}).get(hour, set())
                    yield {"date": day, "city": city, "store": store, "hour": hour} | figures(
                        chance, round(demand * size), trouble
                    )


def figures(chance: random.Random, forecast: int, trouble: set[str]) -> dict[str, object]:
    def between(low: float, high: float) -> float:
        # Only random() is promised to give the same numbers in every version of Python.
        return low + (high - low) * chance.random()

    orders = round(forecast * (between(1.3, 1.5) if "demand" in trouble else between(0.88, 1.06)))
    breach_rate = between(0.2, 0.3) + 0.12 * len(trouble) if trouble else between(0, 0.06)
    slots = round(forecast / 3) + 6
    booked = round(slots * (between(0.6, 0.75) if "booking" in trouble else between(0.95, 1)))
    return {
        "orders": orders,
        "forecast_orders": forecast,
        "breached_orders": round(orders * breach_rate),
        "avg_or2a_minutes": round(between(0.6, 0.9) + 7 * breach_rate, 2),
        "pileup_orders": round(orders * between(0.15, 0.3)) if "pile-up" in trouble else 0,
        "rider_slots": slots,
        "booked_slots": booked,
        "booked_hours": booked,
        "worked_hours": round(booked * (between(0.6, 0.75) if "attendance" in trouble else between(0.9, 1)), 1),
    }


def write(path: Path) -> None:
    rows = list(store_hours())
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    write(Path(__file__).with_name("store_hours.csv"))
