"""Public fault-injection data sets: metrics, traces, logs and a call graph, with the service at fault known.

The ranking was tuned on these same cases, so the figures are an upper estimate of how it does on others.
"""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness.cases import load_cases
from harness.figures import count, summarise
from harness.grading import Grade, grade_cases
from harness.options import Options
from inquest.domain.errors import BadInputError
from inquest.domain.evaluation import Figure, Measurement

TITLE = "The service at fault"

FOLDER_VARIABLE = "INQUEST_EVAL_TELEMETRY"
TARGETS = {"petshop": (0.85, 0.95), "nezha": (0.75, 0.85)}
"""By the data set that a case's id begins with: the share with the right service first, and in the first three."""


def run(options: Options) -> Measurement:
    folder = options.cases or os.environ.get(FOLDER_VARIABLE)
    if not folder:
        raise BadInputError(f"The data is not in this repository; name its folder with --cases or {FOLDER_VARIABLE}.")
    cases = load_cases(Path(folder))
    one_of_each = {(_data_set(case.id), case.expect.outcome): case.id for case in cases}
    chosen = options.select([case.id for case in cases], quick=one_of_each.values())
    grades = grade_cases([case for case in cases if case.id in chosen], options)
    measurement = summarise(grades, targets={"no_fault": 5 / 6, "citations": 100, "slowest": 15})
    measurement.figures[:0] = _places(grades)
    for row, grade in zip(measurement.cases, grades, strict=True):
        row.values["Place"] = _place(grade)
    return measurement


def _data_set(case_id: str) -> str:
    return case_id.rpartition("-")[0] or "all"


def _place(grade: Grade) -> int | None:
    services = list(dict.fromkeys(s.service for s in grade.report.suspects if s.service)) if grade.report else []
    expected = grade.case.expect.service
    return services.index(expected) + 1 if expected and expected in services else None


def _places(grades: list[Grade]) -> Iterator[Figure]:
    places = defaultdict(list)
    for grade in grades:
        if grade.case.expect.service:
            places[_data_set(grade.case.id)].append(_place(grade) or math.inf)
    for name, found in sorted(places.items()):
        targets = TARGETS.get(name, (None, None))
        for (within, where), target in zip(((1, "first"), (3, "in the first three")), targets, strict=True):
            method = f"The service at fault is {where} among the report's `suspects`."
            figure = count(f"Right service {where}, {name}", [place <= within for place in found], method)
            figure.target = math.ceil(target * len(found) - 1e-9) if target else None
            yield figure
