"""Runs the real graph in this process, on a real store."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from inquest.domain.access import User
from inquest.domain.incident import Incident
from inquest.service import investigations
from inquest.service.context import open_context
from inquest.service.execution import Execution
from inquest.service.ownership import new_owner
from inquest.settings.config import load_config
from inquest.settings.project import Project

ONSET = datetime(2026, 3, 2, 14, tzinfo=UTC)
ENGINEER = User(name="engineer")


@contextmanager
def investigation_of(incident, config=None, **sources):
    """Yields the context and the id of an investigation that has reached its report."""
    incident = Incident(description=incident) if isinstance(incident, str) else incident
    config = config or load_config()
    project = config.projects.setdefault("default", Project(**sources))
    with open_context(config) as context:
        owner = new_owner()
        started = investigations.start(context, ENGINEER, incident, project, owner=owner)
        Execution(context, started, owner).run()
        yield context, started


def investigate(incident, config=None, **sources):
    with investigation_of(incident, config, **sources) as (context, started):
        investigation = investigations.get(context, started)
        assert investigation.report, investigation
        return investigation.report


def write_log(path, *trouble, usual=("INFO order placed",), minutes=20):
    """A line of each usual kind every 30 s for two hours, and from ONSET on, a line of each kind of trouble too."""
    lines = []
    for tick in range(-240, minutes * 2):
        stamp = (ONSET + timedelta(seconds=30 * tick)).strftime("%Y-%m-%dT%H:%M:%SZ")
        lines += [f"{stamp} {line}" for line in (*usual, *(trouble if tick >= 0 else ()))]
    path.write_text("\n".join(lines) + "\n")
    return path
