"""Generated tables that are not one column a metric: one reading a row, one column a month, and daily levels."""

import random
from datetime import date, timedelta
from itertools import product
from pathlib import Path

from conversations.grading import Conversation, Expected, write_table


def readings(folder: Path) -> Conversation:
    chance, rows = random.Random(7), list[list[object]]()
    for day, hour, line in product(range(1, 11), range(6, 18), ["Press 1", "Press 2", "Oven"]):
        units = chance.randint(180, 220)
        scrap = chance.randint(1, 5) + 40 * (line == "Press 2" and day == 9)
        measured = {"units_produced": units, "scrap_units": scrap, "temperature_c": chance.randint(600, 700) / 10}
        rows += [[f"2025-09-{day:02} {hour:02}:00", line, name, value] for name, value in measured.items()]
    made, scrapped = (f"FROM readings WHERE metric = '{name}'" for name in ("units_produced", "scrap_units"))
    heat = "FROM readings WHERE metric = 'temperature_c' AND line = 'Oven'"
    turns = [
        Expected(
            ("How did Press 2 do on 9 September?", "Sum up press 2 for Sept 9 please"),
            "SELECT sum(value) FROM readings WHERE line = 'Press 2' AND ts LIKE '2025-09-09%' "
            "AND metric != 'temperature_c' GROUP BY metric",
        ),
        Expected(
            ("Why was scrap so high across all lines on 9 September?", "What drove up overall scrap on 2025-09-09?"),
            f"SELECT sum(value) {scrapped} AND ts LIKE '2025-09-09%'",
            says=["Press 2 accounts for"],
        ),
        Expected(
            ("What was the Oven's temperature on 3 September?", "mean oven temp on sep 3"),
            f"SELECT avg(value) {heat} AND ts LIKE '2025-09-03%'",
        ),
        Expected(
            ("What was its maximum temperature that day?", "And the highest temperature?"),
            f"SELECT max(value) {heat} AND ts LIKE '2025-09-03%'",
        ),
        Expected(
            ("Average units produced per day overall?", "Overall, what is the daily average of units produced?"),
            f"SELECT sum(value) / 10.0 {made}",
        ),
        Expected(("Who operated Press 1 on 4 September?", "Was the Oven serviced on 4 September?"), answered=False),
    ]
    header = ["ts", "line", "metric", "value"]
    return Conversation("readings", write_table(folder / "readings.csv", header, rows), None, turns)


def signups(folder: Path) -> Conversation:
    chance, months = random.Random(11), [f"2025-{month:02}" for month in range(1, 7)]
    rows: list[list[object]] = [
        [country, plan, *(chance.randint(400, 440) - 300 * (country == "Brazil" and at == 5) for at in range(6))]
        for country, plan in product(["Brazil", "Japan", "Kenya"], ["Free", "Pro"])
    ]
    turns = [
        Expected(
            ("How many signups did Japan have in March?", "Japan signups, March 2025"),
            "SELECT sum([2025-03]) FROM signups WHERE Country = 'Japan'",
        ),
        Expected(
            ("Why did signups fall in June?", "What explains the June dip in signups?"),
            "SELECT sum([2025-06]), sum([2025-05]) FROM signups",
            says=["Brazil accounts for"],
            never=["a day"],
        ),
        Expected(
            ("Total signups in Q1 by plan", "Break down first quarter signups per plan"),
            "SELECT sum([2025-01] + [2025-02] + [2025-03]) FROM signups GROUP BY Plan",
        ),
        Expected(("How many signups on 1 March?", "signups in Kenya from 1 to 10 March"), answered=False),
    ]
    return Conversation("signups", write_table(folder / "signups.csv", ["Country", "Plan", *months], rows), None, turns)


def warehouses(folder: Path) -> Conversation:
    chance, rows = random.Random(13), list[list[object]]()
    for offset, site in product(range(28), ["Leeds", "Porto", "Graz"]):
        shipped = chance.randint(50, 900)
        on_time = round(chance.uniform(90, 99) - 30 * (site == "Porto" and offset == 20), 1)
        rows.append([date(2025, 3, 3) + timedelta(offset), site, shipped, on_time, chance.randint(4000, 5000)])
    turns = [
        Expected(
            ("What was the on-time rate on 23 March?", "on time % for March 23rd"),
            "SELECT sum(OnTimePct * Shipments) / sum(Shipments) FROM warehouses WHERE ReportDate = '2025-03-23'",
        ),
        Expected(
            ("Which warehouse was worst?", "Which warehouse had the lowest on-time rate that day?"),
            says=[r"\A[^\n]*Porto"],
        ),
        Expected(
            ("What was the stock on hand in Leeds from 3 to 9 March?", "Leeds stock on hand in the week of 3 March"),
            "SELECT StockOnHand FROM warehouses WHERE Warehouse = 'Leeds' AND ReportDate = '2025-03-09'",
        ),
        Expected(
            ("What share of shipments came from Graz in March?", "Graz's percentage of all March shipments?"),
            "SELECT 100.0 * sum(Shipments * (Warehouse = 'Graz')) / sum(Shipments) FROM warehouses",
        ),
        Expected(
            ("Shipments on weekends overall?", "How many shipments went out on Saturdays and Sundays altogether?"),
            "SELECT sum(Shipments) FROM warehouses WHERE strftime('%w', ReportDate) IN ('0', '6')",
        ),
        Expected(
            ("Show Leeds shipments by week", "weekly shipments for Leeds"),
            "SELECT sum(Shipments) FROM warehouses WHERE Warehouse = 'Leeds' GROUP BY strftime('%W', ReportDate)",
        ),
        Expected(
            ("On how many days did Leeds have over 500 shipments?", "How many days were Leeds shipments above 500?"),
            "SELECT count(*) FROM warehouses WHERE Warehouse = 'Leeds' AND Shipments > 500",
        ),
        Expected(
            ("How many shipments were damaged in Leeds?", "How many express shipments left Graz?"), answered=False
        ),
    ]
    header = ["ReportDate", "Warehouse", "Shipments", "OnTimePct", "StockOnHand"]
    return Conversation("warehouses", write_table(folder / "warehouses.csv", header, rows), None, turns)
