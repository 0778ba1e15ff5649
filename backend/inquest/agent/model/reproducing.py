"""Has the model write the test that the lab bisects with."""

import re
from pathlib import PurePosixPath

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.agent.model.answers import WrittenTest
from inquest.agent.model.briefing import explored
from inquest.agent.model.edits import syntax_fault
from inquest.agent.model.excerpts import Code, Excerpt
from inquest.agent.model.looking import write_with_code
from inquest.domain.evidence import BACKGROUND_SOURCES
from inquest.domain.lab import Reproduction
from inquest.domain.logs import StackTrace
from inquest.domain.masking import MASK
from inquest.lab.trial import holds_tests
from inquest.llm import ModelClient, UnusableReplyError


def write_reproduction(model: ModelClient, case: CaseFile, code: Code) -> Reproduction:
    symptoms, error_type = symptoms_of(case)[:2], logged_error(case)
    written = write_with_code(
        model,
        "reproduce",
        case,
        code,
        code_of_the_failure(case, code),
        WrittenTest,
        lambda answer: _check(answer, case, error_type),
        failures=[symptom.pattern.example.raw or symptom.text for symptom in symptoms],
        experiments=[receipt for receipt in explored(case) if receipt.source == "lab"][-2:],
    )
    filename = _filename(written)
    return Reproduction(
        origin="model",
        filename=filename,
        source=written.source.strip("\n") + "\n",
        expected_error=written.error or ("AssertionError" if _only_asserts(filename, written.source) else None),
        description="The model wrote the test.",
    )


def logged_error(case: CaseFile) -> str | None:
    """The exception's class: from the logs' traceback, or else from the reproduction's."""
    stack = _stack(case)
    name = stack.error_type if stack else case.lab.red.reason.partition(":")[0] if case.lab.red else ""
    return name.rpartition(".")[2] or None


def code_of_the_failure(case: CaseFile, code: Code) -> list[Excerpt]:
    """The functions on the logged traceback, innermost first, then what the tool loop chose to read."""
    frames = stack.frames[::-1] if (stack := _stack(case)) else []
    places = [(code.find(frame.path), frame.line) for frame in frames]
    on_the_stack = [code.around(path, line) for path, line in dict.fromkeys(places) if path and line]
    reads = [receipt for receipt in explored(case)[::-1] if receipt.tool == "read_file" and receipt.status == "ok"]
    read = [code.requested(re.sub(r", lines (\d+) to (\d+).*", r":\1-\2", receipt.summary)) for receipt in reads]
    return [excerpt for found in [*on_the_stack[:6], *read] for excerpt in found]


def _stack(case: CaseFile) -> StackTrace | None:
    return next((symptom.stack for symptom in symptoms_of(case)[:1]), None)


def _filename(written: WrittenTest) -> str:
    name = PurePosixPath(written.filename.strip()).name
    return name if re.fullmatch(r"\w[\w.-]{0,80}\.\w+", name, re.ASCII) else "test_regression.py"


def _only_asserts(filename: str, source: str) -> bool:
    """Such a test, failing with any other error, has misused the project."""
    return filename.endswith(".py") and not re.search(r"[rR]aises\(|\bfail\(|\bwarns\(", source)


def _check(written: WrittenTest, case: CaseFile, error_type: str | None) -> None:
    source = written.source
    if not source.strip():
        raise UnusableReplyError("`source` must hold the test.")
    if MASK in source:
        raise UnusableReplyError(f"{MASK} stands for a secret; use a made-up value in its place.")
    observed = [receipt.output for receipt in case.receipts if receipt.source not in (*BACKGROUND_SOURCES, "lab")]
    if not error_type and not any(written.error in text for text in [case.incident.description, *observed]):
        raise UnusableReplyError("`error` must stand in the logs or the report; leave it empty for a wrong result.")
    if not _filename(written).endswith(".py"):
        return
    if fault := syntax_fault(source):
        raise UnusableReplyError(f"The test is not valid Python: {fault}.")
    if not holds_tests(source) or not re.search(r"\bassert|\braises\(", source):
        raise UnusableReplyError("Write a pytest function `test_…` that asserts the right result.")
    if error_type and re.search(rf"\braise\s+[\w.]*\b{re.escape(error_type)}\b", source):
        raise UnusableReplyError(f"The {error_type} must come from the project, not from the test.")
