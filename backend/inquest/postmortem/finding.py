"""The cause that was found without the reporter's help."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from inquest.domain.errors import InquestError
from inquest.domain.postmortem import Statement
from inquest.domain.report import Report, RootCause
from inquest.postmortem.claims import Claim, is_same_release
from inquest.postmortem.dossier import Dossier
from inquest.postmortem.landmarks import Landmark, release_at
from inquest.postmortem.observed import Observed, headline_of
from inquest.postmortem.wording import first_sentence, main_clause, quoted
from inquest.tools.repository import repository
from inquest.tools.workspace import Workspace

_MAX_DIFF = 20_000
_CLOCK_SLACK_SECONDS = 60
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
    commit: str | None = None
    is_conclusive: bool = True
    """False when it is only what was new, with nothing to show why."""
    precursors: list[Statement] = field(default_factory=list)

    @property
    def _deepest(self) -> list[Statement]:
        return [*self.precursors[:1], self.statements[-1]]

    @property
    def gist(self) -> Statement:
        told = self._deepest
        return Statement(text=" ".join(s.text for s in told), evidence=[name for s in told for name in s.evidence])

    @property
    def summary(self) -> list[Statement]:
        return [Statement(text=first_sentence(s.text), evidence=s.evidence) for s in self._deepest]

    @property
    def in_brief(self) -> str:
        """For wherever it is referred to. Only the section on the cause tells it in full."""
        return " ".join([*(s.text for s in self.precursors[:1]), main_clause(self.statements[-1].text)])

    @property
    def evidence(self) -> list[str]:
        return list(dict.fromkeys(name for statement in self.statements for name in statement.evidence))

    def agrees_with(self, claim: Claim) -> bool:
        if not all(claim.shows(name, self.text) for name in claim.mechanisms):
            return False
        if claim.commits and self.commit:
            return any(self.commit.startswith(said.lower()) for said in claim.commits)
        # A version cannot be compared with a commit that no tag or log line links to one.
        is_comparable = any("." in found for found in self.releases) or any("." not in said for said in claim.releases)
        if claim.releases and is_comparable and self.releases:
            return any(is_same_release(said, found) for said in claim.releases for found in self.releases)
        if "release" in claim.concepts or ("change" in claim.concepts and not claim.words):
            return bool(self.releases or claim.mechanisms or (self.kind == "change" and not claim.releases))
        if claim.concepts == {"dependency"} and self.kind == "dependency":
            return not claim.names_another_than(self.text)
        is_other_kind = claim.concepts == {"dependency"} and not claim.shows("dependency", self.text)
        return claim.shared_with(self.text) >= 1 and not is_other_kind


def independent_finding(
    workspace: Workspace, report: Report, observed: Observed | None, dossier: Dossier
) -> Finding | None:
    """The blind investigation's cause, with what the whole course of the incident adds. Neither knows the claim."""
    finding = _investigated(workspace, report, dossier)
    if observed is None:
        return finding
    if finding and finding.is_conclusive:
        finding.text += f"\n{observed.first_record.raw[:4000]}"
    if finding and finding.commit and (running := release_at(observed.landmarks, observed.course.start)):
        finding.releases += running.names
    if bracket := _bracketing_release(observed) or _bracketing_act(observed):
        finding = finding or Finding("change", [], "")
        finding.statements.insert(0 if finding.commit else len(finding.statements), _in_words(observed, *bracket))
        finding.releases += bracket[0].names
        finding.text += f"\n{bracket[0].record.message}\n{observed.first_record.raw[:4000]}"
        finding.kind, finding.is_conclusive = "change", True
    elif finding and not finding.commit:
        for mark in observed.precursors:
            text = f"Just before the failures, at {observed.clock(mark.time)}: {quoted(headline_of(mark.record))}."
            finding.precursors.append(Statement(text=text, evidence=[observed.landmark(mark)]))
            finding.text += f"\n{mark.record.raw[:4000]}"
    return finding


def _investigated(workspace: Workspace, report: Report, dossier: Dossier) -> Finding | None:
    cause = report.root_cause
    if cause is None:
        new = [h for h in report.hypotheses if h.verdict == "supported" and h.pattern and h.origin != "health"]
        statements = [Statement(text=h.claim, evidence=dossier.adopt(h.evidence[:2])) for h in new[:1]]
        return Finding("other", statements, new[0].claim, is_conclusive=False) if new else None
    quotes = [item.quote for item in report.evidence if item.id in cause.evidence]
    text = "\n".join([cause.summary, *cause.subjects.values(), *cause.files, *quotes])
    finding = Finding(cause.kind, _chain(report, cause, dossier), text, commit=cause.commit)
    if cause.commit:
        finding.releases = [cause.commit]
        with suppress(InquestError):
            git = repository(workspace)
            finding.releases += git.text("tag", "--contains", cause.commit, "--sort=creatordate").split()[:1]
            change = git.text("show", "--format=%B", "--unified=0", "--no-ext-diff", "--no-textconv", cause.commit)
            finding.text += re.sub(r"(?m)^(?:diff|index|new file) .*", "", change[:_MAX_DIFF])
    return finding


def _chain(report: Report, cause: RootCause, dossier: Dossier) -> list[Statement]:
    known = {hypothesis.id: hypothesis for hypothesis in report.hypotheses}
    chain, link = [], known.get(cause.hypothesis or "")
    while link:
        chain.append(link)
        link = known.get(link.parent or "")
    if len(chain) > 2 and chain[0].origin == "lab":
        del chain[1:-1]  # The experiment's result replaces the reasoning that led to it.
    return [
        Statement(text=link.claim, evidence=dossier.adopt([e for e in link.evidence if e in cause.evidence][:3]))
        for link in reversed(chain)
    ] or [Statement(text=cause.summary, evidence=dossier.adopt(cause.evidence[:3]))]


def _bracketing_release(observed: Observed) -> tuple[Landmark, Landmark] | None:
    """A release that merely came first is only a suspect. One whose withdrawal also ended the failures is not."""
    arrival = release_at(observed.landmarks, observed.course.start)
    if arrival and _is_at_start(arrival, observed):
        for mark in _at_end(observed):
            if mark.acts & {"rollback", "deploy"} or _names_another(mark, arrival, observed):
                return arrival, mark
    return None


def _bracketing_act(observed: Observed) -> tuple[Landmark, Landmark] | None:
    """The same for a change that has no version: a flag, a setting, a migration, a deploy with no name."""
    for arrival in reversed(observed.landmarks):
        if (acts := arrival.acts & {"setting", "migration", "deploy"}) and _is_at_start(arrival, observed):
            for mark in _at_end(observed):
                if mark.acts & (acts | {"rollback"}):
                    return arrival, mark
    return None


def _is_at_start(mark: Landmark, observed: Observed) -> bool:
    course = observed.course
    return course.is_start_seen and -_CLOCK_SLACK_SECONDS <= course.start - mark.time <= _PROMPT_SECONDS


def _at_end(observed: Observed) -> list[Landmark]:
    """The acts with which the first spell of failures ended."""
    course = observed.course
    if not course.is_end_seen and len(course.spells) == 1:
        return []
    end = course.spells[0].end
    earliest = max(end - _WITHDRAWAL_SECONDS, course.start + _CLOCK_SLACK_SECONDS)
    latest = end + max(_WITHDRAWAL_SECONDS / 2, 3 * course.pause)
    return [mark for mark in observed.landmarks if earliest < mark.time <= latest]


def _names_another(mark: Landmark, arrival: Landmark, observed: Observed) -> bool:
    others = {known.release for known in observed.landmarks if known.release} - {arrival.release}
    return any(name in mark.record.raw for name in others)


def _in_words(observed: Observed, arrival: Landmark, withdrawal: Landmark) -> Statement:
    course = observed.course
    what = f"Release {arrival.release}" if arrival.release else f"The change {quoted(headline_of(arrival.record))}"
    ended = "ended" if len(course.spells) == 1 else "paused"
    return Statement(
        text=f"{what} arrived at {observed.clock(arrival.time)}; the failures began at"
        f" {observed.clock(course.start)}, and {ended} when it was replaced at {observed.clock(withdrawal.time)}.",
        evidence=[observed.landmark(arrival), observed.landmark(withdrawal), observed.tally(course.main)],
    )
