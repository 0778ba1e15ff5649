"""Two generated tables about service desks: a list of tickets, and hourly rates with a playbook of whole queries."""

import random
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

from conversations.grading import Conversation, Expected, write_table

_CLINICS_PLAYBOOK = """\
# Waiting times

DTT (door to triage) is the time from a patient's arrival until a nurse sees them. Weight all averages by arrivals.

## 1. Rush

```sql
SELECT clinic, visit_date, hr, arrivals, expected_arrivals FROM waits WHERE arrivals > 1.5 * expected_arrivals
```

## 2. Short-staffed

```sql
SELECT hr, nurses_present, nurses_rostered FROM waits
WHERE clinic = $clinic AND visit_date = $date AND nurses_present < 0.7 * nurses_rostered
```
"""


def tickets(folder: Path) -> Conversation:
    chance, rows = random.Random(17), list[list[object]]()
    for number in range(1500):
        opened = datetime.fromisoformat("2025-10-01") + timedelta(minutes=number * 29)
        team, state = chance.choice(["Billing", "Login", "Shipping"]), chance.choice(["open", "closed", "closed"])
        priority, escalated = chance.choice(["Low", "High", "Urgent"]), chance.choice(["Y", "N", "N", "N"])
        customer, hours = f"c{chance.randint(1, 400)}", chance.randint(5, 700) / 10
        rows.append([70000 + number, opened, team, priority, state, customer, escalated, hours, chance.randint(1, 5)])
    header = "ticket_no opened team priority state customer_id escalated resolution_hours csat".split()
    count = "SELECT count(*) FROM tickets WHERE"
    turns = [
        Expected(
            ("How many urgent tickets did Billing get in October?", "count of Billing tickets with priority urgent"),
            f"{count} team = 'Billing' AND priority = 'Urgent'",
        ),
        Expected(
            ("How many of those are still open?", "And how many of them are not closed?"),
            f"{count} team = 'Billing' AND priority = 'Urgent' AND state = 'open'",
        ),
        Expected(
            ("How many Login tickets were not escalated?", "number of non-escalated tickets for Login"),
            f"{count} team = 'Login' AND escalated = 'N'",
        ),
        Expected(
            ("What was the average csat of escalated tickets overall?", "Overall, mean CSAT when escalated?"),
            "SELECT avg(csat) FROM tickets WHERE escalated = 'Y'",
        ),
        Expected(
            (
                "How many tickets had resolution hours over 48 overall?",
                "Overall ticket count with resolution hours > 48",
            ),
            f"{count} resolution_hours > 48",
        ),
        Expected(
            ("What percentage of Shipping tickets were urgent?", "Share of urgent tickets in Shipping"),
            "SELECT 100.0 * avg(priority = 'Urgent') FROM tickets WHERE team = 'Shipping'",
        ),
        Expected(
            ("How many different customers were there on 7 October?", "unique customers on Oct 7"),
            "SELECT count(DISTINCT customer_id) FROM tickets WHERE opened LIKE '2025-10-07%'",
        ),
        Expected(
            ("Which team has the longest resolution time overall?", "Overall, slowest team by resolution hours?"),
            "SELECT team, avg(resolution_hours) FROM tickets GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
        ),
        Expected(("How many tickets mention refunds?", "Does csat correlate with resolution hours?"), answered=False),
    ]
    return Conversation("tickets", write_table(folder / "tickets.csv", header, rows), None, turns)


def clinics(folder: Path) -> Conversation:
    chance, rows = random.Random(19), list[list[object]]()
    places = [("East", "CL_007"), ("East", "CL_012"), ("Harbour", "CL_031"), ("Harbour", "CL_044")]
    for day, (district, clinic), hour in product(range(10, 18), places, range(7, 23)):
        is_bad = (day, clinic) == (16, "CL_012")
        rush, short = is_bad and hour in (9, 10), is_bad and hour == 20
        arrivals, wait = chance.randint(15, 25) * (1 + 2 * rush), chance.randint(50, 90) / 10 + 25 * (rush or short)
        rows.append([f"2025-11-{day}", district, clinic, hour, arrivals, 20, wait, 6, 3 if short else 6])
    header = "visit_date district clinic hr arrivals expected_arrivals avg_dtt nurses_rostered nurses_present".split()
    (folder / "clinics.md").write_text(_CLINICS_PLAYBOOK, "utf-8")
    figures = (
        "SELECT sum(arrivals), sum(avg_dtt * arrivals) / sum(arrivals) FROM clinics WHERE visit_date = '2025-11-16'"
    )
    turns = [
        Expected(
            ("How were things looking in East on Nov 16?", "I'm preparing a review. Brief me on East, 16.11.2025"),
            f"{figures} AND district = 'East'",
        ),
        Expected(
            ("Why did clinic 12 have such a rough time that day?", "One of its clinics tanked, CL_012. How come?"),
            f"{figures} AND clinic = 'CL_012'",
            says=["Rush: 09:00 [^;]*; 10:00", "Short-staffed: 20:00"],
        ),
        Expected(
            ("Break its morning down by the hour", "How did each hour before noon go there?"),
            f"{figures} AND clinic = 'CL_012' AND hr < 12 GROUP BY hr",
            never=["20:00"],
        ),
        Expected(("Sorry, DTT?", "I don't know what DTT is"), says=["door to triage"]),
        Expected(
            ("Anything odd there around 8 in the evening?", "Zoom in on hour 20"),
            f"{figures} AND clinic = 'CL_012' AND hr = 20",
            says=["Short-staffed: 20:00"],
            never=["Rush:"],
        ),
        Expected(("Why did the x-ray machine break there?", "Did it snow in East that day?"), answered=False),
    ]
    return Conversation("clinics", write_table(folder / "clinics.csv", header, rows), folder / "clinics.md", turns)
