"""Forward fixes of real regressions, written by the model behind the configured endpoint. Each case runs with its
reproduction (`+script`) or without (`+alone`), and the analyst runs it first for comparison. The endpoint may be a
relay through which a model without an API answers, so neither time nor cost is given. The path of each
case's log holds the case's name, which hints at the symptom but not at the cause or the fix."""

import math
import os
from unittest.mock import patch

from harness.cases import Case, load_cases
from harness.figures import count
from harness.grading import Grade, grade_cases
from harness.options import Options
from inquest.domain.errors import BadInputError
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from inquest.settings.environment import Environment
from regressions.build import SPECS, case_of, spec_folders

TITLE = "Forward fixes by a model"
TARGET_SHARE = 3 / 4
ROLLBACK_ONLY = (
    "semver-subclass-compare+alone",
    "sqlparse-transaction-split+alone",
    "arrow-date-before-comma+script",
    "click-invoke-default+script",
)


def run(options: Options) -> Measurement:
    if not Environment().model:
        raise BadInputError("This suite needs a model; set INQUEST_MODEL and INQUEST_MODEL_BASE_URL.")
    if options.cases:
        cases = load_cases(options.cases)
    else:
        cases = [case_of(spec_folders(SPECS)[name.partition("+")[0]]) for name in ROLLBACK_ONLY]
    variants = {variant.id: (case, variant) for case in cases for variant in _variants(case)}
    names = list(variants if options.cases else ROLLBACK_ONLY)
    chosen = [variants[name] for name in options.select(names, quick=names[:1])]
    with patch.dict(os.environ, INQUEST_MODEL="", INQUEST_MODEL_BASE_URL=""):
        baselines = grade_cases([case for case, _ in chosen], options)
    grades = grade_cases([variant for _, variant in chosen], options)

    fixed = [grade.cure == "fix" for grade, baseline in zip(grades, baselines, strict=True) if baseline.cure != "fix"]
    method = "Where the analyst, given the script, has no fix: it passes the hidden test and breaks no other."
    proven = count("Proven fix", fixed, method)
    proven.target = math.ceil(len(fixed) * TARGET_SHARE)
    figures = [
        proven,
        count("Culprit commit", [grade.checks.get("commit", False) for grade in grades], "As the case expects."),
        Figure(
            name="False fixes",
            value=sum(grade.false_fix for grade in grades),
            target=0,
            better="lower",
            method="Called a fix, yet it fails the hidden test or breaks another.",
        ),
    ]
    return Measurement(figures=figures, cases=list(map(_row, grades, baselines)))


def _variants(case: Case) -> list[Case]:
    alone = case.model_copy(update={"id": f"{case.id}+alone", "repro": None})
    return [case.model_copy(update={"id": f"{case.id}+script"}), alone] if case.repro else [alone]


def _row(grade: Grade, baseline: Grade) -> CaseRow:
    report = grade.report
    return CaseRow(
        id=grade.case.id,
        values={
            "Analyst": baseline.cure,
            "Model": "false fix" if grade.false_fix else grade.cure,
            "Commit": grade.checks.get("commit"),
            "Reproduction": report.reproduction.origin if report and report.reproduction else None,
            "Requests": report.usage.model_calls if report else None,
            "Prompt tokens": report.usage.prompt_tokens if report else None,
        },
        failures=grade.failures,
    )
