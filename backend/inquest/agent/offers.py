"""Decides what a report offers for approval: a pull request, a local branch, or a command."""

import hashlib

from inquest.actions.catalogue import offer_command, suiting_commands
from inquest.agent.findings import record_already_fixed
from inquest.agent.nodes.experiments import storable
from inquest.agent.run import Run, masked
from inquest.domain.actions import Offer
from inquest.domain.errors import BadInputError, SourceError
from inquest.domain.evidence import BACKGROUND_SOURCES, ToolCall
from inquest.domain.lab import Patch, PatchAttempt, TestRun
from inquest.domain.report import Report
from inquest.reports.pull_request import pull_request_body, pull_request_title
from inquest.reports.wording import proof_in_words
from inquest.settings.github import GitHubSettings
from inquest.sources.github import base_branch
from inquest.tools.lab import laboratory
from inquest.tools.repository import repository


def prepare_offer(run: Run, report: Report) -> Offer | None:
    patch = report.fix or report.rollback or report.partly_verified
    if report.already_fixed_at:
        return None
    if patch is None:
        return command_offer(run)
    if github := run.workspace.project.github:
        try:
            return _pull_request_offer(run, report, patch, github)
        except SourceError as error:
            run.gap("No pull request", f"{error} A local branch on the deployed revision is offered instead.")
    return _patch_offer(run, report, patch)


def command_offer(run: Run) -> Offer | None:
    case, settings = run.case, run.workspace.project.remediation
    if case.root_cause is None or case.incident.is_over:
        return None
    observed = [item for item in case.cited(case.root_cause.evidence) if case.source_of(item) not in BACKGROUND_SOURCES]
    refusals = []
    for command in suiting_commands(settings, case.root_cause):
        try:
            return offer_command(command, case.root_cause, observed, executable=settings.execute)
        except BadInputError as refusal:
            refusals.append(str(refusal))
    if refusals and settings.commands:
        run.gap("No command is proposed", refusals[0])
    return None


def _patch_offer(run: Run, report: Report, patch: Patch) -> Offer:
    site = run.workspace.config.server.public_url
    return Offer(
        kind="branch",
        digest=patch.digest,
        title=pull_request_title(report, patch),
        body=pull_request_body(report, patch, site and f"{site.rstrip('/')}/investigations/{report.id}"),
        base=patch.proof.base,
        patch=patch.patch,
    )


def _pull_request_offer(run: Run, report: Report, patch: Patch, github: GitHubSettings) -> Offer | None:
    branch, base = _base(run, github)
    digest = patch.digest
    if base != patch.proof.base:
        proven = _prove_again(run, patch, branch, base)
        if proven is None:
            report.already_fixed_at = base
            report.next_steps.insert(0, f"Deploy {branch}: the fault is not there at {base[:8]}.")
            return None
        # The branch can move between two versions of a report while the patch stays the same.
        patch, digest = proven, hashlib.sha256(f"{base} {proven.digest}".encode()).hexdigest()
    changes = {"kind": "pull_request", "digest": digest, "repository": github.repository, "base_branch": branch}
    return _patch_offer(run, report, patch).model_copy(update=changes)


def _base(run: Run, github: GitHubSettings) -> tuple[str, str]:
    """The base branch, and its newest commit that the repository holds: fetching would change the user's checkout."""
    repo = repository(run.workspace)
    try:
        branch, tip = base_branch(github)
    except SourceError as error:
        run.gap("GitHub was not read", str(error))
        branch, tip = github.base or repo.default_branch().removeprefix("origin/"), None
    known = (repo.resolve(name) for name in (tip, f"refs/remotes/origin/{branch}", f"refs/heads/{branch}") if name)
    base = next(filter(None, known), None)
    if base is None:
        raise SourceError(f"The repository has no branch {branch}; fetch it, or set github.base.")
    if tip and base != tip:
        why = f"{branch} is at {tip[:8]} on GitHub, so the proof is on the older {base[:8]}; run `git fetch` first."
        run.gap("The checkout is behind GitHub", why)
    return branch, base


def _prove_again(run: Run, patch: Patch, branch: str, base: str) -> Patch | None:
    """None when the fault is not on that branch."""
    lab, reproduction = laboratory(run.workspace), run.unmasked_reproduction or run.case.lab.reproduction
    assert reproduction, "There is no patch without a reproduction"
    trial = run.once(f"trial on {base}", TestRun, lambda: masked(lab.reproduce(reproduction, base)))
    if trial.outcome == "passed":
        record_already_fixed(run, branch, trial)
        return None
    attempt = run.once(
        f"proof on {base}", PatchAttempt, lambda: storable(lab.prove(reproduction, patch.patch, patch.origin, base))
    )
    if attempt.patch is None:
        raise SourceError(f"The patch could not be proven on {branch} ({base[:8]}). {attempt.refusal}")
    proven = attempt.patch.model_copy(update={"warnings": list(dict.fromkeys(patch.warnings + attempt.patch.warnings))})
    line = f"On {branch} ({base[:12]}): {proof_in_words(proven)}"
    call = ToolCall(tool="prove", arguments={"digest": proven.digest, "base": base}, reason=f"Prove it on {branch}")
    command = next((green.command for green in proven.proof.green), "")
    how_to_see = f"git checkout {base[:12]} && git apply inquest.patch && {command}"
    run.record(call, "\n".join([line, *proven.breaks, "", proven.patch]), line, how_to_see)
    return proven
