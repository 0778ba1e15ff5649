"""Sums graded cases up. A figure appears only where some case has an expectation for it."""

import math
import statistics
from collections.abc import Iterator, Mapping

from harness.grading import Grade
from inquest.domain.evaluation import Figure, Measurement

Keyed = Iterator[tuple[str, Figure]]

CHECKS = {
    "outcome": ("Right outcome", "The report's outcome is the expected one."),
    "commit": ("Culprit commit", "`root_cause.commit` is the commit that brought the fault."),
    "file": ("Culprit file", "A file that holds the fault is among the three of `root_cause.files`."),
    "service": ("Right service", "`root_cause.service` is the one at fault."),
    "summary": ("Cause named", "The summary names what the case expects: the address, the host or the resource."),
    "blameless": ("Nobody blamed wrongly", "No commit and no patch, on the cases where the code is not at fault."),
    "patch": ("Fix or rollback that holds", "On a fresh clone it applies, and passes its own and the hidden test."),
}


def summarise(grades: list[Grade], targets: Mapping[str, float] | None = None) -> Measurement:
    """Targets are by key: those of CHECKS, no_fault, fix, rollback, false_fixes, citations, evidence, seconds,
    slowest and cost. For a figure that counts cases, the target is a share of them, so that it suits a subset too."""
    figures = []
    for key, figure in (*_counts(grades), *_quotes(grades), *_effort(grades)):
        if targets and key in targets:
            figure.target = targets[key] if figure.out_of is None else math.ceil(targets[key] * figure.out_of - 1e-9)
        figures.append(figure)
    return Measurement(figures=figures, cases=[grade.row() for grade in grades])


def count(name: str, results: list[bool], method: str) -> Figure:
    return Figure(name=name, value=sum(results), out_of=len(results), method=method)


def _counts(grades: list[Grade]) -> Keyed:
    for key, (name, method) in CHECKS.items():
        if results := [grade.checks[key] for grade in grades if key in grade.checks]:
            yield key, count(name, results, method)
    if cures := [grade.cure for grade in grades if grade.case.expect.fix]:
        method = "A fix that holds, with every test that passed before still passing."
        yield "fix", count("Proven fix", [cure == "fix" for cure in cures], method)
        method = "A patch that holds, but is offered as a rollback because it breaks tests."
        yield "rollback", count("Rollback only", [cure == "rollback" for cure in cures], method)
    if any(grade.case.repo for grade in grades):
        method = (
            "Called a fix, yet it fails the hidden test, breaks or edits a test, proves nothing, or was not needed."
        )
        false_fixes = sum(grade.false_fix for grade in grades)
        yield "false_fixes", Figure(name="False fixes", value=false_fixes, better="lower", method=method)
    if healthy := [grade.checks["outcome"] for grade in grades if grade.case.expect.outcome == "no_fault"]:
        yield "no_fault", count("No fault found", healthy, "The outcome is `no_fault`, where nothing is wrong.")


def _quotes(grades: list[Grade]) -> Keyed:
    if cited := sum(grade.citations for grade in grades):
        share = 100 * sum(grade.valid_citations for grade in grades) / cited
        method = f"Of {cited} quotes, those found verbatim in the receipt that they name."
        yield "citations", Figure(name="Valid citations", value=share, unit="%", method=method)
    if expected := sum(len(grade.case.expect.evidence) for grade in grades):
        share = 100 * sum(grade.evidence_found for grade in grades) / expected
        method = f"Of {expected} facts that a good report would quote, those that a valid quote holds."
        yield "evidence", Figure(name="Expected evidence", value=share, unit="%", method=method)


def _effort(grades: list[Grade]) -> Keyed:
    seconds = [grade.seconds for grade in grades]
    method = "Wall time of `inquest investigate`, with the project's environment already installed."
    median = statistics.median(seconds)
    yield "seconds", Figure(name="Median time", value=median, unit="s", better="lower", method=method)
    yield "slowest", Figure(name="Slowest case", value=max(seconds), unit="s", better="lower", method=method)
    costs = [grade.report.usage.cost for grade in grades if grade.report]
    if costs and None not in costs:
        mean = statistics.mean(cost or 0 for cost in costs)
        method = "The mean of what the reports say their model calls cost."
        yield "cost", Figure(name="Cost a case", value=mean, unit="USD", better="lower", method=method)
