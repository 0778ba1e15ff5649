"""Compares one report with what its case expects."""

import re
from dataclasses import dataclass, field
from typing import Literal

from harness.cases import Case
from harness.options import Options, progress
from harness.patches import judge_patch
from harness.running import Investigation, investigate
from inquest.domain.evaluation import CaseRow
from inquest.domain.report import Report


@dataclass
class Grade:
    case: Case
    report: Report | None
    seconds: float
    checks: dict[str, bool] = field(default_factory=dict)
    """Of outcome, commit, file, service, summary, blameless and patch, those that the case expects."""
    failures: list[str] = field(default_factory=list)
    citations: int = 0
    valid_citations: int = 0
    evidence_found: int = 0
    cure: Literal["fix", "rollback"] | None = None
    """The kind of the offered patch that held up."""
    false_fix: bool = False

    def check(self, name: str, passed: bool, failure: str) -> None:
        self.checks[name] = passed
        if not passed:
            self.failures.append(failure)

    def row(self) -> CaseRow:
        expected = len(self.case.expect.evidence)
        return CaseRow(
            id=self.case.id,
            values={
                "Outcome": self.report.outcome if self.report else "no report",
                "Commit": self.checks.get("commit"),
                "File": self.checks.get("file"),
                "Service": self.checks.get("service"),
                "Citations": f"{self.valid_citations}/{self.citations}",
                "Evidence": f"{self.evidence_found}/{expected}" if expected else None,
                "Patch": "false fix" if self.false_fix else self.cure,
                "Seconds": round(self.seconds, 1),
            },
            failures=self.failures,
        )


def grade_cases(cases: list[Case], options: Options) -> list[Grade]:
    return options.map(lambda case: announce(grade(case, investigate(case)), options), cases)


def announce(result: Grade, options: Options) -> Grade:
    """Say how the case went, and keep its report if asked to."""
    if options.reports and result.report:
        options.reports.mkdir(parents=True, exist_ok=True)
        file = options.reports / f"{result.case.id.replace('/', '-')}.json"
        file.write_text(result.report.model_dump_json(indent=2), "utf-8")
    progress(f"{'FAIL' if result.failures else 'ok  '} {result.case.id} ({result.seconds:.0f} s)")
    return result


def grade(case: Case, investigation: Investigation) -> Grade:
    result = Grade(case, investigation.report, investigation.seconds)
    report = investigation.report or Report(id=case.id, outcome="inconclusive")
    _grade_cause(result, report)
    _grade_evidence(result, report)
    _grade_patches(result, report)
    if investigation.report is None:
        # A crash earns nothing, not even the credit for blaming nobody.
        result.checks = dict.fromkeys(result.checks, False)
        result.failures = [investigation.error]
    return result


def _grade_cause(result: Grade, report: Report) -> None:
    expect, cause = result.case.expect, report.root_cause
    commit, service = (cause.commit, cause.service) if cause else (None, None)
    files, summary = (cause.files[:3], cause.summary) if cause else ([], "")
    result.check("outcome", report.outcome == expect.outcome, f"ended as {report.outcome}, not {expect.outcome}")
    if expect.commit:
        result.check("commit", commit == expect.commit, f"blamed {commit or 'no commit':.10}, not {expect.commit:.10}")
    if expect.files:
        named = ", ".join(files) or "no file"
        result.check("file", not set(files).isdisjoint(expect.files), f"named {named}, not {expect.files[0]}")
    if expect.service:
        result.check("service", service == expect.service, f"named {service or 'no service'}, not {expect.service}")
    if expect.summary:
        missing = [pattern for pattern in expect.summary if not re.search(pattern, summary, re.IGNORECASE)]
        result.check("summary", not missing, f"the summary lacks `{'`, `'.join(missing)}`")
    if expect.blameless or expect.outcome == "no_fault":
        accused = bool(commit or report.fix or report.rollback)
        result.check("blameless", not accused, "blamed a commit or offered a patch, though the code is not at fault")


def _grade_evidence(result: Grade, report: Report) -> None:
    outputs = {receipt.id: receipt.output for receipt in report.receipts}
    valid = {
        evidence.id: evidence.quote
        for evidence in report.evidence
        if evidence.quote.strip() and evidence.quote in outputs.get(evidence.receipt, "")
    }
    cited = {evidence.id for evidence in report.evidence}.union(report.root_cause.evidence if report.root_cause else [])
    result.citations, result.valid_citations = len(cited), len(valid)
    result.failures += [f"{name} is not a quote from its receipt" for name in sorted(cited - valid.keys())]
    if report.root_cause and not report.root_cause.evidence:
        result.failures.append("the root cause cites nothing")
    for pattern in result.case.expect.evidence:
        if any(re.search(pattern, quote, re.IGNORECASE) for quote in valid.values()):
            result.evidence_found += 1
        else:
            result.failures.append(f"no quote matches `{pattern}`")


def _grade_patches(result: Grade, report: Report) -> None:
    if "blameless" in result.checks:
        result.false_fix = report.fix is not None
        return
    for kind, offered in (("fix", report.fix), ("rollback", report.rollback)):
        if offered is None or result.cure:
            continue
        verdict = judge_patch(result.case, offered.patch)
        flaws = [*verdict.flaws, *(["fails the hidden test"] if verdict.passes_hidden_test is False else [])]
        if kind == "fix" and verdict.broken:
            flaws.append(f"breaks {len(verdict.broken)} passing tests, such as {verdict.broken[0]}")
        result.failures += [f"the {kind} {flaw}" for flaw in flaws]
        if not flaws:
            result.cure = "fix" if kind == "fix" else "rollback"
        elif kind == "fix":
            result.false_fix = True
    if result.case.expect.fix:
        result.checks["patch"] = result.cure is not None
        if not (report.fix or report.rollback):
            result.failures.append("offered no patch")
