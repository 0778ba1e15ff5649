"""A small billing service whose newest feature broke an older one, and a way to investigate it in this process."""

import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from inquest.domain.incident import Incident
from inquest.service import investigations
from inquest.settings.project import Project
from tests.support.investigating import investigation_of
from tests.support.repos import RepoBuilder

DESCRIPTION = "Invoices fail for some accounts."
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
FAULTY_LINE = '    return RATES[account["plan"]] * account.get("seats", 1)'
KEY_ERROR = f"""ERROR billing: invoice failed
Traceback (most recent call last):
  File "/srv/billing/prices.py", line 5, in monthly_price
{FAULTY_LINE}
KeyError: 'Pro'"""

_PRICES = 'RATES = {"basic": 10, "pro": 25}\n\n\ndef monthly_price(account):\n%s\n'
_TEST = "from prices import monthly_price\n\n\ndef test_%s():\n    assert monthly_price(%s) == %d\n"
REGRESSION_TEST = _TEST % ("plan_in_capitals", '{"plan": "Pro"}', 25)


@dataclass
class Billing:
    project: Project
    culprit: str
    innocent: str


def build_billing(folder, trouble=KEY_ERROR, always=None):
    """Two hours of logs: `trouble` recurs in the last half hour, and `always` throughout."""
    repo = RepoBuilder(folder / "repo")
    repo.commit(
        "Price the plans",
        {
            "prices.py": _PRICES % '    return RATES[account["plan"].lower()]',
            "tests/test_prices.py": _TEST % ("basic", '{"plan": "basic"}', 10),
            "conftest.py": "",
        },
    )
    seats = {
        "prices.py": _PRICES % FAULTY_LINE,
        "tests/test_seats.py": _TEST % ("seats", '{"plan": "pro", "seats": 2}', 50),
    }
    culprit = repo.commit("Charge by the seat", seats)
    innocent = repo.commit("Reword the greeting", {"greeting.py": 'TEXT = "Hello"\n'}, at=START + timedelta(minutes=88))
    lines = []
    for minute in range(120):
        messages = [f"INFO billing: invoice {1000 + minute} sent", always, trouble if minute >= 90 else None]
        lines += [f"{START + timedelta(minutes=minute):%Y-%m-%dT%H:%M:%SZ} {text}" for text in messages if text]
    (folder / "billing.log").write_text("\n".join(lines) + "\n")
    project = Project(repo=repo.path, logs=[folder / "billing.log"], python=sys.executable)
    return Billing(project, culprit, innocent)


def investigate(project, config=None, description=DESCRIPTION, use_lab=False):
    """The report and the events of a whole run."""
    incident = Incident(description=description, use_lab=use_lab, use_memory=False)
    with investigation_of(incident, config, **dict(project)) as (context, name):
        investigation = investigations.get(context, name)
        assert investigation.report, investigation
        return investigation.report, [stored.event for stored in investigations.events(context, name)]
