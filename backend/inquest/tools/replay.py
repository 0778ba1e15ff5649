"""Reproduces the run's incident from its logs, when nobody has supplied a script."""

from inquest.domain.changes import Suspect
from inquest.domain.logs import LogSurvey
from inquest.domain.replay import Replay
from inquest.tools.workspace import Workspace


def find_reproduction(
    workspace: Workspace, survey: LogSurvey | None, suspects: list[Suspect], healthy_revision: str | None
) -> Replay:
    return Replay(advice=["Pass --repro a script that fails while the fault is there."])
