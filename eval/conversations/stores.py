"""The example: totals by store and hour, with a playbook."""

from pathlib import Path

from conversations.grading import Conversation, Expected

EXAMPLE = Path(__file__).parents[2] / "examples/quick-commerce"

_FIGURES = (
    "SELECT sum(orders), 100.0 * sum(breached_orders) / sum(orders), sum(avg_or2a_minutes * orders) / sum(orders) "
    "FROM store_hours WHERE date = '2026-04-22'"
)
_STORE = f"{_FIGURES} AND store = 'BLR-Koramangala'"

STORES = Conversation(
    "stores",
    EXAMPLE / "store_hours.csv",
    EXAMPLE / "playbook.md",
    [
        Expected(
            ("How did Bengaluru do on 2026-04-22?", "give me bengaluru's performance for April 22nd"),
            f"{_FIGURES} AND city = 'Bengaluru'",
        ),
        Expected(
            ("Why did BLR-Koramangala do badly that day?", "What went wrong at its worst store on the same day?"),
            _STORE,
            says=[
                r"Demand spike: 08:00 [^;]*; 09:00 [^;]*\n",
                r"Sustained pile-up: 09:00 [^;]*; 10:00 [^;]*; 11:00 [^;]*\n",
                r"Booking gap: 10:00 [^;]*; 22:00 [^;]*\n",
                r"Attendance gap: 22:00 [^;]*\n",
            ],
        ),
        Expected(
            ("Walk me through that store's morning, hour by hour.", "Can I get an hourly view of its morning?"),
            f"{_STORE} AND hour BETWEEN 6 AND 11 GROUP BY hour",
            never=["22:00"],
        ),
        Expected(("What does OR2A mean?", "Remind me, what's or2a?"), says=["order-ready-to-assignment"]),
        Expected(
            ("What went on there at 22:00?", "And what happened at 10 pm at that store?"),
            f"{_STORE} AND hour = 22",
            says=["Booking gap: 22:00", "Attendance gap: 22:00"],
            never=["Demand spike:"],
        ),
        Expected(
            ("And the other store?", "What about the other one?"),
            f"{_FIGURES} AND store = 'BLR-Indiranagar' AND hour = 22",
        ),
    ],
)
