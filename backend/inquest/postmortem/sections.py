"""The prose. Every section is written from the checks' verdicts, so that none can disagree with another."""

import re
from dataclasses import dataclass

from inquest.domain.postmortem import CheckName, CheckResult, Moment, Statement
from inquest.postmortem.landmarks import Landmark, acts_in
from inquest.postmortem.observed import Observed, headline_of, logger_of
from inquest.postmortem.story import Story
from inquest.postmortem.wording import at, in_all, quoted, shortened

_LANDMARKS_TOLD = 8
_LEAD_UP_SECONDS = 3600


@dataclass
class Sections:
    story: Story
    checks: dict[CheckName, CheckResult]

    @property
    def service(self) -> str | None:
        story, cause = self.story, self.story.report.root_cause
        logged = story.observed.first_record.service if story.observed else None
        groups = story.observed.history.groups if story.observed else []
        named = (story.account.subject or "").lower()
        known = next((group.service for group in groups if (group.service or "?").lower() == named), None)
        return known or logged or story.account.subject or (cause.service if cause else None)

    @property
    def _is_slowdown(self) -> bool:
        course = self.story.observed.course if self.story.observed else None
        return bool(course and (course.main.kind == "slow" or "slow" in course.main.text) and course.main.gravity < 2)

    def title(self) -> str:
        observed, reported = self.story.observed, self.story.times.start
        began = at(observed.course.start) if observed else reported
        trouble = "slowdown" if self._is_slowdown else "failures" if observed else "incident"
        what = f"{self.service} {trouble}" if self.service else trouble.capitalize()
        return shortened(what, 60) + (f" on {began.day} {began:%B %Y}" if began else "")

    def summary(self) -> list[Statement]:
        story = self.story
        told = [
            self._extent(story.observed)
            if story.observed
            else self._reported("The trouble", story.account.symptom or story.account.text)
        ]
        cause = story.finding.summary if story.finding and story.finding.is_conclusive else []
        if story.observed:
            told += (story.observed.failed_requests() if cause else story.observed.impact())[:1]
        if not self.checks["times_match"].passed:
            told += self._reason("times_match")
        told += cause
        if story.claim and not story.agrees:
            told += self._doubted_cause()
        if story.account.fix:
            check = self.checks["fix_worked"]
            text = "The failures ended with it, and stayed away."
            if story.may_be_coincidence:
                text = "The failures ended at that time; since the cause seems to be another, that may be chance."
            worked = [Statement(text=text, evidence=check.evidence)]
            told += [
                self._reported("The fix", story.account.fix),
                *(worked if check.passed else self._reason(check.name)),
            ]
        return told

    def impact(self) -> list[Statement]:
        measured = self.story.observed.impact() if self.story.observed else []
        symptom = self.story.account.symptom
        return measured or ([self._reported("The impact", symptom)] if symptom else [])

    def timeline(self) -> list[Moment]:
        story, times = self.story, self.story.times
        moments = self._measured_moments(story.observed) if story.observed else []
        reported = (
            (times.start, "The trouble is said to begin", not self.checks["times_match"].passed),
            (times.noticed, quoted(story.account.noticed), True),
            *((time, quoted(text), True) for text, time in times.asides.items()),
            (times.fix, f"The fix: {quoted(story.account.fix)}", True),
            (times.recovery, "The trouble is said to end", not self.checks["times_match"].passed),
        )
        moments += [
            Moment(time=time, text=f"{text}.", reported=True) for time, text, wanted in reported if time and wanted
        ]
        return sorted(moments, key=lambda moment: moment.time)

    def cause(self) -> list[Statement]:
        story = self.story
        told = [*story.finding.precursors, *story.finding.statements] if story.finding else []
        if story.report.bisection and story.report.bisection.culprit:
            told += story.dossier.experiment("bisect", "Bisection in the sandbox.")
        if story.claim:
            told.append(Statement(text=f"The reported cause is {story.claim_in_words}.", reported=True))
        if story.finding and story.agrees:
            return [
                *told,
                Statement(
                    text="The investigation, which was not told that, agrees.",
                    evidence=story.finding.gist.evidence,
                ),
            ]
        return told + self._reason("evidence_supports")

    def resolution(self) -> list[Statement]:
        story = self.story
        told = [self._reported("The fix", story.account.fix), *self._reason("fix_worked")] if story.account.fix else []
        if (observed := story.observed) and not self.checks["fix_worked"].evidence:
            told.append(self._ending(observed))
        if story.report.fix and not story.report.already_fixed_at:
            for proof in story.dossier.experiment("prove", "The patch, tried in the sandbox."):
                told.append(
                    proof.model_copy(update={"text": f"The investigation holds a patch for the code. {proof.text}"})
                )
        if fixed_at := story.report.already_fixed_at:
            cited = [item.id for item in story.report.evidence if fixed_at[:8] in item.quote]
            text = f"The reproduction passes on the main branch, at {fixed_at[:8]}."
            told += [Statement(text=text, evidence=story.dossier.adopt(cited))] if cited else []
        return told

    def answer(self, question: str) -> list[Statement]:
        """To the questions that measuring has answered already."""
        observed = self.story.observed
        if observed and re.search(r"(?i)how long (?:did it|was|were)|when did it (?:start|begin|end)", question):
            return [self._extent(observed)]
        if observed and re.search(r"(?i)how many (?:\w+ )?(?:requests|errors|failures|calls)|impact", question):
            return observed.impact()
        return self._reason("fix_worked") if re.search(r"(?i)(?:fix|rollback|restart).*(?:work|help)", question) else []

    def _reported(self, what: str, words: str) -> Statement:
        return Statement(text=f"{what}: {quoted(words)}.", reported=True)

    def _reason(self, name: CheckName) -> list[Statement]:
        check = self.checks[name]
        return [Statement(text=check.reason, evidence=check.evidence)] if check.evidence else []

    def _doubted_cause(self) -> list[Statement]:
        told = [Statement(text=f"The reported cause is {self.story.claim_in_words}.", reported=True)]
        support = self.checks["evidence_supports"]
        if evidence := support.evidence or self.checks["same_cause"].evidence:
            text = "The data fit that, but do not prove it." if support.passed else "The data do not bear that out."
            told.append(Statement(text=text, evidence=evidence))
        return told

    def _extent(self, observed: Observed) -> Statement:
        course = observed.course
        trouble = "slowed down" if self._is_slowdown else "failed"
        start = f"{'' if course.is_start_seen else 'at least '}{observed.clock(course.start)}"
        end = f"{'' if course.is_end_seen else 'at least '}{observed.clock(course.end)}"
        day = f"{at(course.start).day} {at(course.start):%B %Y}"
        spells = f" in all, in {len(course.spells)} spells" if len(course.spells) > 1 else ""
        length = f"for {in_all(course.spells)}{spells}"
        return Statement(
            text=f"On {day}, {self.service or 'the service'} {trouble} {length}, from {start} to {end}.",
            evidence=[observed.first_of(course.spells[0]), observed.last_of(course.spells[-1])],
        )

    def _ending(self, observed: Observed) -> Statement:
        course = observed.course
        text = f"The failures ended at {observed.clock(course.end)}."
        if not course.is_end_seen:
            text = f"The failures go on until the logs end, at {observed.clock(course.span.end)}."
        return Statement(text=text, evidence=[observed.last_of(course.spells[-1]), observed.tally(course.main)])

    def _measured_moments(self, observed: Observed) -> list[Moment]:
        course, moments = observed.course, []
        for spell in course.spells:
            begin, cited = "The failures come back.", [observed.first_of(spell)]
            if spell == course.spells[0]:
                begin = f"The failures begin: {quoted(headline_of(observed.first_record))}."
                cited.append(observed.error())
            end = "The last failure." if spell == course.spells[-1] else "The failures pause."
            moments += [
                Moment(time=at(spell.start), text=begin, evidence=list(dict.fromkeys(cited))),
                Moment(time=at(spell.end), text=end, evidence=[observed.last_of(spell)]),
            ]
        return moments + [
            Moment(time=at(mark.time), text=_in_words(mark), evidence=[observed.landmark(mark)])
            for mark in (*observed.precursors, *self._landmarks(observed))
        ]

    def _landmarks(self, observed: Observed) -> list[Landmark]:
        """The nearest to a turn of events, and one for each act that several replicas log."""
        course = observed.course
        earliest = max(course.start - _LEAD_UP_SECONDS, observed.history.span.start + 60)
        turns = [edge for spell in course.spells for edge in spell]
        marks = {(mark.acts, mark.time // 120): mark for mark in reversed(observed.landmarks) if mark.time >= earliest}
        near = [
            mark
            for mark in marks.values()
            if mark.time <= course.end + _LEAD_UP_SECONDS or mark is self.story.logged_fix
        ]
        return sorted(near, key=lambda mark: min(abs(mark.time - turn) for turn in turns))[:_LANDMARKS_TOLD]


def _in_words(mark: Landmark) -> str:
    logged = f"{logger_of(mark.record)} records {quoted(headline_of(mark.record))}"
    if not mark.release or mark.release in mark.record.message:
        return f"{logged}."
    if acts_in(mark.record.message):
        return f"{logged}, with release {mark.release}."
    return f"Release {mark.release} first appears in the logs."
