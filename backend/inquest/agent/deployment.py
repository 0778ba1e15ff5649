"""Works out which revision production runs, and which one was last healthy."""

import re
from datetime import datetime, timedelta

from inquest.agent.run import Run
from inquest.analysis.releases import find_release
from inquest.domain.changes import Change
from inquest.domain.errors import InquestError
from inquest.domain.logs import Release
from inquest.sources.git import GitRepository
from inquest.sources.working_tree import uncommitted_paths
from inquest.tools.repository import deployed_revision, has_repository, refresh_failure, repository

_REVISION_LABELS = ("revision", "git_sha", "sha", "commit", "release", "version", "tag", "image")
# A reported start is rough, so a release that appears just after it may still be what set it off.
_CLOCK_SLACK = timedelta(minutes=10)
# What the logs name this soon after a start belongs to that start.
_START_UP = timedelta(minutes=1)


def establish_revision(run: Run) -> None:
    _note_deploys(run)
    if not has_repository(run.workspace):
        return
    case = run.case
    try:
        repo = repository(run.workspace)
        deploys = _logged_deploys(run, repo)
        run.workspace.revision = _named_revision(run, repo, deploys)
        case.revision = run.workspace.revision = deployed_revision(run.workspace)
        onset = case.incident.since or case.window.since
        case.survey.healthy_revision = _last_healthy(repo, deploys, case.revision, onset)
        _note_limits(run, repo)
    except InquestError as error:
        run.gap("Could not read the repository", str(error))


def _note_deploys(run: Run) -> None:
    survey = run.case.survey
    starts = [coverage.start for coverage in survey.coverage if coverage.start]
    releases = [release for release in (survey.logs.releases if survey.logs else []) if release.first_seen]
    latest_first = sorted(releases, key=lambda release: str(release.first_seen), reverse=True)
    for release in {release.name: release for release in latest_first}.values():
        if release.first_seen and release.first_seen > min(starts, default=release.first_seen) + _START_UP:
            summary = f"Release {release.name} first appears in the logs"
            receipt = survey.receipts["summarise_logs"]
            survey.timeline.append(
                Change(
                    kind="deploy", time=release.first_seen, summary=summary, service=release.service, receipt=receipt
                )
            )


def _logged_deploys(run: Run, repo: GitRepository) -> list[tuple[datetime, str, str]]:
    """The time, name and commit of each release that both the logs and the repository know, oldest first."""
    return sorted(
        (release.first_seen, release.name, commit)
        for release in _logged_releases(run)
        if release.first_seen and (commit := find_release(repo, release.name, release.service or run.workspace.service))
    )


def _logged_releases(run: Run) -> list[Release]:
    logs, service = run.case.survey.logs, run.workspace.service
    names = [service, *run.workspace.project.services[service].names] if service else []
    return [r for r in (logs.releases if logs else []) if not names or not r.service or r.service in names]


def _note_unknown_successor(run: Run, time: datetime, name: str) -> None:
    """A checkout that was not fetched lately lacks the very release that brought the trouble."""
    releases = _logged_releases(run)
    services = {release.service for release in releases if release.name == name}
    later = [r for r in releases if r.service in services and r.first_seen and r.first_seen > time + _START_UP]
    if successors := [release.name for release in later if _could_follow(name, release.name)]:
        run.gap(
            "Unknown release",
            f"After {name} the logs name {successors[-1]}, which the repository lacks; "
            "if production runs that, fetch its tags or pass --revision.",
        )


def _could_follow(release: str, other: str) -> bool:
    """Logs also name the versions of libraries and servers."""
    majors = [re.search(r"(\d+)\.\d", name) for name in (release, other)]
    if majors[0] and majors[1]:
        return other != release and int(majors[1][1]) - int(majors[0][1]) in (0, 1)
    return other != release and not any(majors)


def _named_revision(run: Run, repo: GitRepository, deploys: list[tuple[datetime, str, str]]) -> str | None:
    case = run.case
    if named := case.incident.revision or run.workspace.project.revision:
        if commit := find_release(repo, named, case.service):
            return commit
        run.gap("Unknown release", f"The repository has no commit or tag {named}; fetch it, or pass --revision.")
        run.workspace.incident = run.workspace.incident.model_copy(update={"revision": "HEAD"})
    runs = "ran" if case.incident.is_over else "runs"
    for label in _REVISION_LABELS:
        if label in case.incident.labels and (commit := find_release(repo, case.incident.labels[label], case.service)):
            case.assumptions.append(f"Production {runs} {case.incident.labels[label]}, as the alert says.")
            return commit
    if deploys:
        _note_unknown_successor(run, *deploys[-1][:2])
    if case.incident.is_over and case.window.since:
        deploys = [deploy for deploy in deploys if deploy[0] <= case.window.since + _CLOCK_SLACK] or deploys
    if deploys:
        case.assumptions.append(f"Production {runs} {deploys[-1][1]}, as the logs say.")
        return deploys[-1][2]
    case.assumptions.append("Production is taken to run HEAD; pass --revision if it does not.")
    return None


def _last_healthy(
    repo: GitRepository, deploys: list[tuple[datetime, str, str]], revision: str, onset: datetime | None
) -> str | None:
    """The release before the one that was running when the trouble began."""
    before = [commit for time, _, commit in deploys if onset is None or time <= onset + _CLOCK_SLACK]
    running = before[-1] if before else revision
    earlier = [commit for commit in before if commit not in (running, revision) and repo.is_ancestor(commit, revision)]
    return earlier[-1] if earlier else None


def _note_limits(run: Run, repo: GitRepository) -> None:
    if failure := refresh_failure(run.workspace):
        run.gap("The mirror may be out of date", failure)
    if repo.is_shallow:
        run.gap(
            "Shallow history", "The clone is shallow, so older commits cannot be examined; run `git fetch --unshallow`."
        )
    if changed := uncommitted_paths(repo):
        shown = ", ".join(changed[:3]) + (f" and {len(changed) - 3} more" if len(changed) > 3 else "")
        run.gap(
            "Uncommitted changes", f"Uncommitted changes ({shown}) were ignored; commit them if production runs them."
        )
