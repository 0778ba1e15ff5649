"""Reproduces the run's incident from its logs, when nobody has supplied a script."""

from inquest.domain.changes import Suspect
from inquest.domain.events import LabProgress
from inquest.domain.logs import LogSurvey
from inquest.domain.masking import mask
from inquest.domain.replay import Replay
from inquest.lab.replay.advice import advice_for
from inquest.lab.replay.code import Code
from inquest.lab.replay.finder import Finder
from inquest.lab.replay.leads import Leads
from inquest.lab.replay.revisions import earlier_revisions
from inquest.tools.lab import laboratory
from inquest.tools.logs import has_logs, log_index
from inquest.tools.repository import repository
from inquest.tools.workspace import Workspace


def find_reproduction(
    workspace: Workspace, survey: LogSurvey | None, suspects: list[Suspect], healthy_revision: str | None
) -> Replay:
    """Raises SourceError when there is no working sandbox."""
    lab, description = laboratory(workspace), workspace.incident.description
    code = Code(repository(workspace), lab.revision, lab.root)
    if not any(path.startswith(code.prefix) and path.endswith(".py") for path in code.repository.files(lab.revision)):
        return Replay(advice=["Only Python projects are replayed; pass --repro and --test-command for this one."])
    earlier = earlier_revisions(code.repository, lab.revision, suspects, healthy_revision)
    leads = []
    if survey is not None and has_logs(workspace):
        leads = Leads(log_index(workspace), survey, code, description).all(
            suspects, earlier.near[-1] if earlier.near else None
        )

    def say(message: str) -> None:
        workspace.emit(LabProgress(stage="reproduce", message=mask(message)))

    replay = Finder(lab, code, description, earlier, say).find(leads)
    if replay.reproduction is None:
        replay.advice = advice_for(leads, has_logs(workspace))
    return replay
