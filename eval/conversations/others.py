"""Two generated data sets of other shapes than the example: a list of events, and daily totals."""

import random
from datetime import date, datetime, timedelta
from itertools import product
from pathlib import Path

from conversations.grading import Conversation, Expected, write_table

_PAYMENTS_PLAYBOOK = """\
# Payments

| Term | Meaning |
|---|---|
| PSP | The payment service provider that carries a payment |

**Slow provider**

```sql
SELECT provider, avg(latency_ms) AS latency FROM txns
WHERE CAST(created_at AS DATE) = :day GROUP BY provider HAVING avg(latency_ms) > 500
```

```sql
-- name: Large tickets
SELECT avg(amount) AS ticket, avg(amount) > 90 AS fired FROM txns WHERE CAST(created_at AS DATE) = '{{ date }}'
```
"""


def payments(folder: Path) -> Conversation:
    chance, rows = random.Random(3), list[list[object]]()
    for number in range(6000):
        moment = datetime.fromisoformat("2025-02-03") + timedelta(minutes=number * 2.4)
        provider, country = chance.choice(["Northpay", "Quickcard", "Zed"]), chance.choice(["DE", "IN", "US"])
        is_sick = provider == "Quickcard" and moment.day == 11
        status = "failed" if chance.random() < (0.5 if is_sick else 0.03) else "paid"
        latency = chance.randint(100, 300) * (4 if is_sick else 1)
        rows.append(
            [f"p{number}", f"{moment:%Y-%m-%dT%H:%M:%S}", provider, country, status, chance.randint(5, 99), latency]
        )
    header = ["payment_id", "created_at", "provider", "country", "status", "amount", "latency_ms"]
    (folder / "payments.md").write_text(_PAYMENTS_PLAYBOOK, "utf-8")
    day, failed = "FROM payments WHERE created_at LIKE '2025-02-11%'", "100.0 * sum(status = 'failed') / count(*)"
    turns = [
        Expected(
            ("How many payments were there on 11 Feb?", "number of payments on 11/02/2025"), f"SELECT count(*) {day}"
        ),
        Expected(
            ("Why did the failure rate jump that day?", "What caused so many failed payments then?"),
            f"SELECT {failed} {day}",
            says=["Quickcard accounts for", "- Slow provider: Quickcard", "Did not fire: Large tickets"],
            never=["(Zed|Northpay) accounts"],
        ),
        Expected(
            (
                "What was Quickcard's average latency that day between 9 and 11 am?",
                "avg latency for quickcard, 11 February 09:00-11:00",
            ),
            f"SELECT avg(latency_ms) {day} AND provider = 'Quickcard' AND substr(created_at, 12, 2) IN ('09', '10')",
        ),
        Expected(
            ("Which country had the highest amount on 5 February?", "Top country by total amount on Feb 5?"),
            "SELECT country, sum(amount) FROM payments WHERE created_at LIKE '2025-02-05%' GROUP BY 1",
        ),
        Expected(("What is a PSP?", "What does PSP stand for?"), says=["payment service provider"]),
        Expected(("How did Bluepay do that day?", "how many chargebacks were there in DE?"), answered=False),
        Expected(("How did Zed do on 3 March?", "What will Zed's failure rate be tomorrow?"), answered=False),
    ]
    return Conversation("payments", write_table(folder / "payments.csv", header, rows), folder / "payments.md", turns)


def sales(folder: Path) -> Conversation:
    chance, rows = random.Random(5), list[list[object]]()
    days = [date(2024, 6, 1) + timedelta(offset) for offset in range(45)]
    for day, region, channel in product(days, ["North", "South East", "West"], ["Web", "Mobile App", "Partner"]):
        sessions = chance.randint(900, 1100)
        rate = 0.005 if day >= date(2024, 7, 8) and (region, channel) == ("South East", "Mobile App") else 0.05
        rows.append([day, region, channel, sessions, round(sessions * rate), round(sessions * rate * 41.5, 2)])
    header = ["Day", "Sales Region", "Channel", "Sessions", "Conversions", "Revenue"]
    turns = [
        Expected(
            ("Why did revenue drop?", "What is behind the fall in revenue?"),
            "SELECT sum(Revenue) FROM sales WHERE Day >= '2024-07-08'",
            says=["South East accounts for", "Mobile App accounts for"],
            never=["(North|West|Web|Partner) accounts"],
        ),
        Expected(
            ("What was the conversion rate in the South East in June?", "south east conversion rate, june 2024"),
            "SELECT 100.0 * sum(Conversions) / sum(Sessions) FROM sales "
            "WHERE [Sales Region] = 'South East' AND Day < '2024-07'",
        ),
        Expected(
            ("And in July, by channel?", "Split that by channel for July"),
            "SELECT Channel, 100.0 * sum(Conversions) / sum(Sessions) FROM sales "
            "WHERE [Sales Region] = 'South East' AND Day > '2024-07' GROUP BY 1",
        ),
        Expected(
            ("Compare revenue on 10 July with 3 July", "revenue on 2024-07-10 vs 2024-07-03"),
            "SELECT sum(Revenue) FROM sales WHERE Day IN ('2024-07-10', '2024-07-03') GROUP BY Day",
        ),
        Expected(
            (
                "Total sessions from 3 to 9 June, excluding Partner",
                "How many sessions did Web and Mobile App get between June 3 and June 9?",
            ),
            "SELECT sum(Sessions) FROM sales WHERE Channel != 'Partner' AND Day BETWEEN '2024-06-03' AND '2024-06-09'",
        ),
        Expected(("What happened there at 22:00?", "What does churn mean?"), answered=False),
    ]
    return Conversation("sales", write_table(folder / "sales.csv", header, rows), None, turns)
