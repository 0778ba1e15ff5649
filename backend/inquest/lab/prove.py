"""Proves a patch: a new test goes from red to green, and every test that passed before still passes."""

from collections.abc import Sequence
from typing import Literal

from inquest.domain.errors import SourceError
from inquest.domain.events import LabProgress
from inquest.domain.lab import Patch, PatchAttempt, Proof, SuiteComparison, TestRun
from inquest.lab.bench import Bench
from inquest.lab.bisect import REPEATS
from inquest.lab.guard import asserts_a_result, patch_without_secrets, tampered_files
from inquest.lab.suite import Suite, last_words
from inquest.lab.trial import Trial

Origin = Literal["revert", "model"]
_NAMED_TESTS = 10


class Prover:
    def __init__(self, bench: Bench, suite: Suite | None, base: str, tests: Sequence[Trial]) -> None:
        """`tests` are forms of one regression test, the most wanted first."""
        self._bench = bench
        self._suite = suite
        self._base = base
        self._tests = tests

    def prove(self, changed_tree: str, origin: Origin) -> PatchAttempt:
        if self._suite is None:
            return PatchAttempt(refusal="No tests were found to check a patch against; pass --test-command.")
        trees, base = self._bench.trees, self._base
        own = {
            test.check.path: None
            for test in self._tests
            if trees.read(changed_tree, test.check.path) == test.check.source
        }
        changed_tree = trees.with_files(changed_tree, own)
        if tampered := tampered_files(trees, base, changed_tree, self._suite.command):
            return PatchAttempt(refusal=f"The patch changes tests, their settings or CI: {', '.join(tampered)}.")
        changed = [new or old or "" for old, new in trees.changes(base, changed_tree)]
        if not changed:
            return PatchAttempt(refusal="The patch changes nothing.")
        attempts = []
        for test in self._tests:
            attempts.append(self._from_red_to_green(test, changed_tree, changed, origin))
            if patch := attempts[-1].patch:
                return self._against_the_suite(patch, self._suite)
        return attempts[0]

    def _from_red_to_green(self, test: Trial, changed_tree: str, changed: list[str], origin: Origin) -> PatchAttempt:
        trees, base, check = self._bench.trees, self._base, test.check
        is_vague = check.path.endswith(".py") and not asserts_a_result(check.source)
        if is_vague and origin == "model":
            return PatchAttempt(
                refusal="The test only shows that the error is absent; it must assert the healthy result."
            )
        text = patch_without_secrets(trees, base, trees.with_files(changed_tree, {check.path: check.source}))
        if text is None:
            return PatchAttempt(
                refusal=f"The patch to {', '.join(changed)} is withheld: it or its test holds a secret."
            )
        self._bench.report(LabProgress(stage="prove", message=f"Running {check.path} before and after the patch"))
        first = test.establish(base)
        red = test.repeat(base, REPEATS) if first.outcome == "failed" else [first]
        if refusal := _unless_all(red, "failed", "before"):
            return refusal
        green = [
            run.model_copy(update={"revision": base}) for run in test.repeat(trees.with_patch(base, text), REPEATS)
        ]
        if refusal := _unless_all(green, "passed", "after"):
            return refusal
        proof = Proof(base=base, test_path=check.path, red=red, green=green)
        files = sorted(changed, key=lambda path: (*first.files, path).index(path))
        warnings = ["The test shows that the error is gone, but asserts no result."] if is_vague else []
        return PatchAttempt(
            patch=Patch(kind="fix", origin=origin, patch=text, proof=proof, files=files, warnings=warnings)
        )

    def _against_the_suite(self, patch: Patch, suite: Suite) -> PatchAttempt:
        patched = self._bench.trees.with_patch(self._base, patch.patch)
        try:
            compared = suite.compare(self._base, patched, patch.files)
        except SourceError as error:
            return PatchAttempt(refusal=f"The project's tests could not run: {error}")
        if refusal := _objection(compared, patch.origin):
            return PatchAttempt(refusal=refusal, output=compared.output)
        update = {
            "kind": "rollback" if compared.broken else "fix" if compared.complete else "partly_verified",
            "breaks": compared.broken,
            "proof": patch.proof.model_copy(update={"suite": compared}),
            "warnings": [
                *patch.warnings,
                *_caveats(compared),
                *suite.caveats(self._base, patched, patch.proof.test_path),
            ],
        }
        return PatchAttempt(patch=patch.model_copy(update=update))


def _unless_all(runs: list[TestRun], wanted: str, when: str) -> PatchAttempt | None:
    odd = [run for run in runs if run.outcome != wanted]
    if not odd:
        return None
    detail = f" ({odd[0].reason})" if odd[0].reason else ""
    count = f"{len(runs) - len(odd)} of {len(runs)}"
    return PatchAttempt(
        refusal=f"The new test {wanted} in {count} runs {when} the patch{detail}.", output=odd[0].output
    )


def _objection(compared: SuiteComparison, origin: Origin) -> str | None:
    if compared.complete and not compared.passed_before:
        ending = last_words(compared.output)
        return (
            f"No test of `{compared.command}` passed before the patch ({ending}); pass --test-command one that works."
        )
    if compared.broken and origin == "model":
        named = ", ".join(compared.broken[:_NAMED_TESTS])
        return f"The patch breaks {len(compared.broken)} of the tests that passed before: {named}."
    return None


def _caveats(compared: SuiteComparison) -> list[str]:
    caveats = []
    if not compared.complete:
        caveats.append(f"Only part of the suite ran. {compared.output.strip().splitlines()[-1]}")
    if compared.flaky:
        caveats.append(f"Left out as flaky, since reruns disagreed: {', '.join(compared.flaky[:_NAMED_TESTS])}.")
    return caveats
