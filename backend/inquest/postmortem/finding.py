"""The cause that was found without the reporter's help."""

from contextlib import suppress
from dataclasses import dataclass, field

from inquest.domain.errors import InquestError
from inquest.domain.postmortem import Statement
from inquest.domain.report import Report
from inquest.postmortem.claims import Claim, is_same_release
from inquest.postmortem.dossier import Dossier
from inquest.postmortem.landmarks import Landmark, release_at
from inquest.postmortem.observed import Observed
from inquest.tools.repository import repository
from inquest.tools.workspace import Workspace

_PROMPT_SECONDS = 20 * 60
_WITHDRAWAL_SECONDS = 5 * 60


@dataclass
class Finding:
    kind: str
    statements: list[Statement]
    """The chain of causes; the last is the deepest."""
    text: str
    """All that it rests on, to compare a claim with."""
    releases: list[str] = field(default_factory=list)
    """The names of the change that is to blame: its commit, and the release that brought it."""

    @property
    def evidence(self) -> list[str]:
        return list(dict.fromkeys(name for statement in self.statements for name in statement.evidence))

    def agrees_with(self, claim: Claim) -> bool:
        if not all(claim.shows(name, self.text) for name in claim.mechanisms):
            return False
        # A version cannot be compared with a commit that no tag or log line links to one.
        is_comparable = any("." in found for found in self.releases) or any("." not in said for said in claim.releases)
        if claim.releases and is_comparable:
            return any(is_same_release(said, found) for said in claim.releases for found in self.releases)
        if "release" in claim.concepts or ("change" in claim.concepts and not claim.words):
            return bool(self.releases or claim.mechanisms)
        if claim.concepts == {"dependency"} and self.kind == "dependency":
            return not claim.names_another_than(self.text)
        is_other_kind = claim.concepts == {"dependency"} and not claim.shows("dependency", self.text)
        return claim.shared_with(self.text) >= 1 and not is_other_kind


def independent_finding(
    workspace: Workspace, report: Report, observed: Observed | None, dossier: Dossier
) -> Finding | None:
    cause, bracket = report.root_cause, _bracketing_release(observed) if observed else None
    if cause is None and bracket is None:
        return None
    finding = Finding(cause.kind if cause else "change", _chain(report, dossier), "")
    if cause:
        quotes = [item.quote for item in report.evidence if item.id in cause.evidence]
        finding.text = "\n".join([cause.summary, *cause.subjects.values(), *cause.files, *quotes])
    if cause and cause.commit:
        finding.releases = [cause.commit, *_first_tag_with(workspace, cause.commit)]
        running = release_at(observed.landmarks, observed.course.start) if observed else None
        finding.releases += [running.release] if running and running.release else []
    if observed and bracket:
        finding.releases.append(bracket[0].release or "")
        finding.statements.insert(0 if cause else len(finding.statements), _bracket_in_words(observed, *bracket))
        finding.text += f"\n{observed.first_record.raw[:4000]}"
    return finding


def _chain(report: Report, dossier: Dossier) -> list[Statement]:
    """Without a cause, an investigation's narrative only repeats the symptoms."""
    if report.root_cause is None:
        return []
    known = {hypothesis.id: hypothesis for hypothesis in report.hypotheses}
    supporting = set(report.root_cause.evidence)
    chain, link = [], known.get(report.root_cause.hypothesis or "")
    while link:
        chain.append(link)
        link = known.get(link.parent or "")
    return [
        Statement(text=link.claim, evidence=dossier.adopt([name for name in link.evidence if name in supporting][:3]))
        for link in reversed(chain)
    ]


def _bracketing_release(observed: Observed) -> tuple[Landmark, Landmark] | None:
    """A release that merely came first is only a suspect. One whose withdrawal also ended the failures is not."""
    course = observed.course
    arrival, end = release_at(observed.landmarks, course.start), course.spells[0].end
    if not arrival or not course.is_start_seen or course.start - arrival.time > _PROMPT_SECONDS:
        return None
    if len(course.spells) > 1 or not course.is_end_seen:
        return None
    for mark in observed.landmarks:
        is_near = -_WITHDRAWAL_SECONDS <= mark.time - end <= max(_WITHDRAWAL_SECONDS / 2, 3 * course.pause)
        if (
            mark.time > course.start
            and is_near
            and (mark.acts & {"rollback", "deploy"} or _names_another(mark, arrival, observed))
        ):
            return arrival, mark
    return None


def _names_another(mark: Landmark, arrival: Landmark, observed: Observed) -> bool:
    others = {known.release for known in observed.landmarks if known.release} - {arrival.release}
    return any(name in mark.record.raw for name in others)


def _bracket_in_words(observed: Observed, arrival: Landmark, withdrawal: Landmark) -> Statement:
    course = observed.course
    return Statement(
        text=f"Release {arrival.release} arrived at {observed.clock(arrival.time)}; the failures began at"
        f" {observed.clock(course.start)}, and ended when it was replaced at {observed.clock(withdrawal.time)}.",
        evidence=[observed.landmark(arrival), observed.landmark(withdrawal), observed.tally(course.main)],
    )


def _first_tag_with(workspace: Workspace, commit: str) -> list[str]:
    with suppress(InquestError):
        return repository(workspace).text("tag", "--contains", commit, "--sort=creatordate").split()[:1]
    return []
