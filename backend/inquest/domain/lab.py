"""Reproductions, test runs and patches."""

import hashlib
from typing import Literal

from pydantic import computed_field

from inquest.domain.base import Model


class Reproduction(Model):
    """A script or a pytest file that fails while the fault is there."""

    origin: Literal["user", "replay", "model"]
    filename: str
    source: str
    expected_error: str | None = None
    """Text that a failing run must print to count as red: the logged error's type, or the test's own message."""
    description: str = ""


Containment = Literal["network", "home folder", "processes", "memory", "time", "output"]


class CommandResult(Model):
    exit_code: int
    output: str
    """Standard output and standard error, interleaved. The middle of a very long output is left out."""
    seconds: float = 0
    contained: Containment | None = None
    """The wall of the sandbox that the command ran into."""


class TestRun(Model):
    __test__ = False

    revision: str
    outcome: Literal["passed", "failed", "untestable"]
    command: str = ""
    output: str = ""
    reason: str = ""
    """The error that failed it, or why it could not be tested."""
    files: list[str] = []
    """The repository's files on the failure's traceback, innermost first."""
    seconds: float = 0


class SuiteComparison(Model):
    command: str = ""
    passed_before: int = 0
    passed_after: int = 0
    broken: list[str] = []
    flaky: list[str] = []
    complete: bool = True
    output: str = ""


class Proof(Model):
    base: str
    test_path: str
    red: list[TestRun] = []
    green: list[TestRun] = []
    suite: SuiteComparison | None = None


class Patch(Model):
    kind: Literal["fix", "rollback", "partly_verified"]
    origin: Literal["revert", "model"] = "revert"
    patch: str
    proof: Proof
    files: list[str] = []
    """The changed files other than the new test, the most telling first."""
    breaks: list[str] = []
    warnings: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def digest(self) -> str:
        return hashlib.sha256(self.patch.encode("utf-8", "surrogateescape")).hexdigest()


class PatchAttempt(Model):
    """A proven patch, or why there is none."""

    patch: Patch | None = None
    refusal: str = ""
    output: str = ""


class PackageChange(Model):
    name: str
    before: str | None
    after: str | None
    direct: bool = True


class Bisection(Model):
    culprit: str | None = None
    last_good: str | None = None
    candidates: list[str] = []
    """When untestable revisions hide the culprit: the commits among which it is."""
    steps: list[TestRun] = []
    packages: list[PackageChange] = []
    """The culprit's version changes that cause the fault: pinning these back cures it."""
    warnings: list[str] = []
    note: str = ""
    """Why there is no culprit, such as a bug that is as old as the code."""
