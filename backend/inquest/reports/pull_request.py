"""The title and body of a pull request, in which nothing from logs or commits is markup, a mention or a link."""

import re
from collections.abc import Iterator

from inquest.domain.lab import Patch
from inquest.domain.report import Report
from inquest.domain.text import clipped
from inquest.reports.markup import block, code, plain, printable
from inquest.reports.wording import proof_in_words

_TITLES = {"fix": "Fix", "rollback": "Rollback", "partly_verified": "Partly verified"}
_CAUTIONS = {
    "rollback": "**This is a rollback, not a fix.** It cures the fault, and breaks the tests listed under Proof.",
    "partly_verified": "**This is only partly verified.** The test suite did not finish; run it before you merge.",
}
# What GitHub would turn into a notification, a link, or an order to close an issue.
_LIVE = re.compile(r"(?i)@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=//)|\bwww(?=\.)")
_ZERO_WIDTH_SPACE = "\u200b"

# Together these keep the worst body under GitHub's 65,536 characters, so that no cut can open a code fence.
_TITLE_CHARACTERS = 72
_PROSE_CHARACTERS = 1500
_QUOTE_CHARACTERS = 800
_NAME_CHARACTERS = 200
_MOST_LISTED = 8


def pull_request_title(report: Report, patch: Patch) -> str:
    symptom = " ".join(printable(report.description).strip().partition("\n")[0].split()).rstrip(".")
    title = f"{_TITLES[patch.kind]}: {symptom}"
    culprit = report.root_cause.commit if report.root_cause else None
    subjects = [change.summary for change in report.timeline if change.kind == "commit" and change.commit == culprit]
    if len(title) > _TITLE_CHARACTERS and subjects:
        # The start of a long description seldom says what is wrong.
        title = f"{_TITLES[patch.kind]}: regression from “{printable(subjects[0])}”"
    return _defused(clipped(title, _TITLE_CHARACTERS))


def pull_request_body(report: Report, patch: Patch, link: str | None = None) -> str:
    source = f"[{report.id}]({link})" if link else code(report.id)
    parts = [
        _CAUTIONS.get(patch.kind, ""),
        "## Cause",
        _prose(report.root_cause.summary if report.root_cause else report.headline),
        "## Proof",
        f"{proof_in_words(patch)} The new test is {_name(patch.proof.test_path)}.",
        "\n".join(f"- {line}" for line in _proof_notes(report, patch)),
        "## Evidence",
        *_evidence(report),
        f"---\nProposed by Inquest in investigation {source}.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _proof_notes(report: Report, patch: Patch) -> Iterator[str]:
    proof = patch.proof
    deployed = "which is deployed" if proof.base == report.revision else f"while {report.revision} is deployed"
    yield f"Proven on {proof.base}, {deployed}."
    yield from (f"To see it: {_name(run.command)}" for run in proof.green[:1] if run.command)
    yield from (f"Breaks {_name(test)}" for test in patch.breaks[:_MOST_LISTED])
    if len(patch.breaks) > _MOST_LISTED:
        yield f"Breaks {len(patch.breaks) - _MOST_LISTED} more tests."
    yield from (f"**Warning.** {_prose(warning, 2 * _NAME_CHARACTERS)}" for warning in patch.warnings[:_MOST_LISTED])
    if patch.origin == "model":
        yield "A model wrote the patch."


def _evidence(report: Report) -> Iterator[str]:
    cited = report.root_cause.evidence if report.root_cause else []
    # The proof on the deployed revision gives way to the one above, whose base may have more tests.
    proofs = [proof_in_words(patch) for patch in (report.fix, report.rollback, report.partly_verified) if patch]
    for item in [item for item in report.evidence if item.id in cited and item.quote not in proofs][:_MOST_LISTED]:
        yield f"**{item.id}** {_prose(item.claim, _NAME_CHARACTERS)}\n\n{block(clipped(item.quote, _QUOTE_CHARACTERS))}"


def _prose(text: str, limit: int = _PROSE_CHARACTERS) -> str:
    return _defused(plain(clipped(text, limit))).replace("$", r"\$")


def _name(text: str) -> str:
    return code(clipped(text, _NAME_CHARACTERS))


def _defused(text: str) -> str:
    return _LIVE.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text)
