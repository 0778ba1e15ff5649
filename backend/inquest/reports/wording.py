"""Phrases that every rendering of a report shares."""

from inquest.domain.lab import Patch


def proof_in_words(patch: Patch) -> str:
    proof = patch.proof
    red = sum(run.outcome == "failed" for run in proof.red)
    green = sum(run.outcome == "passed" for run in proof.green)
    text = f"The new test fails {red} of {len(proof.red)} times before the patch"
    text += f" and passes {green} of {len(proof.green)} after"
    suite = proof.suite
    if suite is None or not suite.complete:
        return f"{text}; the suite did not finish."
    if patch.breaks:
        return f"{text}; it breaks {len(patch.breaks)} of the {suite.passed_before} tests that passed before."
    flaky = f", {len(suite.flaky)} flaky ones aside" if suite.flaky else ""
    if suite.passed_before == 1 and not flaky:
        return f"{text}; the only test that passed before still passes."
    return f"{text}; all {suite.passed_before} tests that passed before still pass{flaky}."
