"""Ten regressions that really shipped in published Python packages. Each repository has one commit a release, so a
culprit may change a hundred files. Inquest gets the log, a reproduction script and the package's test command."""

from pathlib import Path

from harness.figures import summarise
from harness.grading import grade_cases
from harness.options import Options
from inquest.domain.errors import BadInputError
from inquest.domain.evaluation import Measurement
from regressions.build import SPECS, case_of, spec_folders

TITLE = "Real regressions"
QUICK = ("sqlparse-comments-left",)
TARGETS = {"commit": 1, "file": 0.9, "patch": 0.9, "false_fixes": 0, "citations": 100, "slowest": 120}
NOTE = (
    "The lab was developed with these cases at hand. The regressions are real; their descriptions, "
    "reproductions, hidden tests and the log around the failing call are model-written."
)


def run(options: Options) -> Measurement:
    """With --cases, the folder holds further specs."""
    specs = spec_folders(options.cases or SPECS)
    if not specs:
        raise BadInputError(f"There is no spec.json under {options.cases}; name a folder of specs.")
    return measure([specs[name] for name in options.select(specs, QUICK)], options)


def measure(specs: list[Path], options: Options) -> Measurement:
    grades = grade_cases(options.map(case_of, specs), options)
    return summarise(grades, TARGETS).model_copy(update={"notes": [NOTE]})
