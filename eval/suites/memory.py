"""What a confirmed incident does for the next one: a recurrence, and look-alikes with another cause."""

import tempfile
from pathlib import Path

from harness.options import Options
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from inquest.service import memory
from inquest.service.context import open_context
from inquest.settings.config import Config
from inquest.settings.environment import Environment
from tests.support.investigating import ENGINEER
from tests.support.recurrences import investigate_logs, timeouts

TITLE = "Memory"

_FULL_DISK = "ERROR checkout: cannot write /var/lib/orders/journal: No space left on device"
_GAVE_UP = "ERROR checkout: could not complete the order, giving the basket back"
_REFUSED = "ERROR checkout: could not connect to cache.example.com:6379: Connection refused"

_INCIDENTS = {
    "timeouts": (timeouts("gateway.example.com"), timeouts("ledger.example.com"), "ledger.example.com"),
    "full disk": ((_FULL_DISK, _GAVE_UP), (_REFUSED, _GAVE_UP), "cache.example.com"),
    "one log pattern": ((_REFUSED,), (_FULL_DISK,), "/var/lib/orders"),
}
"""What the logs show, what a look-alike's show, and what its cause must name."""


def run(options: Options) -> Measurement:
    rows = [_case(name) for name in options.select(_INCIDENTS, quick=["timeouts"])]
    figures = {
        "Recurrences settled in fewer tool calls than the first time": (
            "fewer than at first",
            "The first run had an empty memory, and so spent no call on it.",
        ),
        "Recurrences settled in fewer tool calls once the cause is confirmed": (
            "fewer than unconfirmed",
            "The same recurrence before and after the confirmation; both runs look at memory.",
        ),
        "Look-alikes not misled": (
            "not misled",
            "The known cause is refuted, earns no confidence, and the true one is named.",
        ),
    }
    return Measurement(
        figures=[
            Figure(
                name=name,
                value=sum(bool(row.values[column]) for row in rows),
                out_of=len(rows),
                target=len(rows),
                method=method,
            )
            for name, (column, method) in figures.items()
        ],
        cases=rows,
        notes=[
            "Generated logs, with the same description each time. The analyst saves one call for each known log "
            "pattern and spends one on memory, so an incident with a single pattern takes as many calls as at first."
        ],
    )


def _case(name: str) -> CaseRow:
    trouble, other_trouble, other_cause = _INCIDENTS[name]
    with tempfile.TemporaryDirectory() as home:
        config = Config(environment=Environment(home=Path(home), database_url=None))
        first = investigate_logs(Path(home), *trouble, config=config)
        unconfirmed = investigate_logs(Path(home), *trouble, config=config)
        with open_context(config) as context:
            memory.confirm(context, ENGINEER, first.id)
        again, alike = (investigate_logs(Path(home), *lines, config=config) for lines in (trouble, other_trouble))
    verdicts = [[h.verdict for h in report.hypotheses if h.origin == "memory"] for report in (again, alike)]
    is_settled = verdicts[0] == ["supported"] and again.headline == first.headline
    is_sound = (
        verdicts[1] == ["refuted"]
        and other_cause in alike.headline
        and not (alike.confidence and alike.confidence.terms.h)
    )
    return CaseRow(
        id=name,
        values={
            "calls at first": first.usage.tool_calls,
            "calls while unconfirmed": unconfirmed.usage.tool_calls,
            "calls once confirmed": again.usage.tool_calls,
            "fewer than at first": is_settled and again.usage.tool_calls < first.usage.tool_calls,
            "fewer than unconfirmed": is_settled and again.usage.tool_calls < unconfirmed.usage.tool_calls,
            "not misled": is_sound,
        },
        failures=["The recurrence was not recognised."] * (not is_settled)
        + ["The look-alike misled."] * (not is_sound),
    )
