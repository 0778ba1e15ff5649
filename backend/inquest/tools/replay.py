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
from inquest.sources.git import GitRepository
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
    leads = []
    if survey is not None and has_logs(workspace):
        leads = Leads(log_index(workspace), survey, code, description).all(suspects)

    def say(message: str) -> None:
        workspace.emit(LabProgress(stage="reproduce", message=mask(message)))

    healthy = _before_the_trouble(code.repository, lab.revision, suspects, healthy_revision)
    replay = Finder(lab, code, description, healthy, say).find(leads)
    if replay.reproduction is None:
        replay.advice = advice_for(leads, has_logs(workspace))
    return replay


def _before_the_trouble(repo: GitRepository, deployed: str, suspects: list[Suspect], named: str | None) -> list[str]:
    """The last release; then the parent of the best suspect and that of the oldest, where they are older still."""
    commits = [suspect.commit for suspect in suspects if suspect.commit][:5]
    parents = [parent for commit in commits if (parent := repo.resolve(f"{commit}^"))]
    depth = {parent: int(repo.text("rev-list", "--count", f"{parent}..{deployed}", "--")) for parent in parents}
    oldest = sorted(parents, key=depth.__getitem__)[-1:]
    chosen: list[str] = []
    for revision in filter(None, [named and repo.resolve(named), *parents[:1], *oldest]):
        is_older = not chosen or not repo.is_ancestor(chosen[-1], revision)
        if revision != deployed and is_older and repo.is_ancestor(revision, deployed):
            chosen.append(revision)
    return chosen
