"""Small incidents whose cause lies outside the code, with false alarms among them: logs in many formats amid chronic
noise, metrics and traces, and no repository. They are synthetic and model-labelled, and were written without sight of
the analyst."""

import tempfile
from pathlib import Path

from harness.figures import summarise
from harness.grading import grade_cases
from harness.options import Options
from inquest.domain.evaluation import Measurement
from outages import in_logs, in_metrics  # noqa: F401  (they register their incidents)
from outages.scene import INCIDENTS

TITLE = "Causes outside the code"
FIRST_RUN = (
    "First run, at commit `9bf97e32ba`, before anything in Inquest was changed for these cases: 11/27 passed, "
    "right outcome 17/27, cause named 9/23, right service 4/7, no fault found 2/3, one wrong `no_fault`. Only this "
    "score says how Inquest fares on incidents that it has never seen; the cases have been at hand since."
)


def run(options: Options) -> Measurement:
    chosen = options.select(INCIDENTS, quick=["oversized-messages", "sick-host", "healthy"])
    with tempfile.TemporaryDirectory(prefix="inquest-outages-") as folder:
        grades = grade_cases([INCIDENTS[name].stage(Path(folder, name)) for name in chosen], options)
    measurement = summarise(grades, targets={"blameless": 1, "citations": 100, "slowest": 15})
    return measurement.model_copy(update={"notes": [FIRST_RUN]})
