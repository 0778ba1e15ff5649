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
FIRST_RUN = (
    "First run, at commit `1455253408`, before anything in Inquest was changed for these cases: culprit commit 4/6, "
    "culprit file 3/6, a patch that holds 4/6 (three fixes and a rollback), no false fix, valid citations 100%. "
    "Both faults without a traceback were missed, and one of them was wrongly reported as `no_fault`. "
    "Only this score says how Inquest fares on a service that it has never seen; the cases have been at hand since."
)


def run(options: Options) -> Measurement:
    services = [load_service(folder) for folder in sorted(SERVICES.iterdir())]
    faults = {f"{service.folder.name}/{fault}": (service, fault) for service in services for fault in service.faults}
    cases = [staged_case(*faults[name]) for name in options.select(faults, quick=["rooms/usage-page"])]
    measurement = summarise(grade_cases(cases, options), targets={"false_fixes": 0, "citations": 100})
    return measurement.model_copy(update={"notes": [FIRST_RUN]})
