"""Any folder of cases, graded against what each `case.json` expects."""

from harness.cases import load_cases
from harness.figures import summarise
from harness.grading import grade_cases
from harness.options import Options
from inquest.domain.errors import BadInputError
from inquest.domain.evaluation import Measurement

TITLE = "Cases from a folder"


def run(options: Options) -> Measurement:
    if options.cases is None:
        raise BadInputError("This suite has no cases of its own; name a folder with --cases.")
    cases = load_cases(options.cases)
    ids = [case.id for case in cases]
    chosen = options.select(ids, quick=ids[:2])
    return summarise(grade_cases([case for case in cases if case.id in chosen], options))
