"""Two services unlike PayStream, with three bugs each: a Flask app with plain-text logs, and a queue worker with no
HTTP. Each history holds a merge, a rename, a reformat and later edits on top of the culprit, and the logs come from
running the releases. A model wrote the cases without sight of the analyst or the lab. No `--repro` is given."""

from pathlib import Path

from harness.figures import summarise
from harness.grading import grade_cases
from harness.options import Options
from harness.staging import load_service, staged_case
from inquest.domain.evaluation import Measurement

TITLE = "Other services"
SERVICES = Path(__file__).parents[1] / "services"


def run(options: Options) -> Measurement:
    services = [load_service(folder) for folder in sorted(SERVICES.iterdir())]
    faults = {f"{service.folder.name}/{fault}": (service, fault) for service in services for fault in service.faults}
    cases = [staged_case(*faults[name]) for name in options.select(faults, quick=["rooms/usage-page"])]
    return summarise(grade_cases(cases, options), targets={"false_fixes": 0, "citations": 100})
