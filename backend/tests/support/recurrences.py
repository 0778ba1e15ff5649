"""Investigates one incident after another on the same store."""

from inquest.domain.incident import Incident
from inquest.service import investigations, memory
from inquest.service.context import open_context
from inquest.settings.config import load_config
from tests.support.investigating import ENGINEER, ONSET, investigation_of, write_log

DESCRIPTION = "Checkout fails for many customers."


def timeouts(host):
    return (
        f"ERROR checkout: request to https://{host}/v1/charge timed out after 5000 ms",
        "ERROR checkout: could not complete the order, giving the basket back",
        "WARNING checkout: retry budget exhausted, shedding work",
    )


def investigate_logs(folder, *trouble, description=DESCRIPTION, config=None, use_memory=True, **sources):
    incident = Incident(description=description, since=ONSET, use_memory=use_memory)
    logs = [write_log(folder / "checkout.log", *trouble)]
    config = config or load_config()
    config.projects.clear()
    with investigation_of(incident, config, logs=logs, **sources) as (context, name):
        return investigations.get(context, name).report


def confirm(report, **corrections):
    with open_context(load_config()) as context:
        return memory.confirm(context, ENGINEER, report.id, **corrections)
