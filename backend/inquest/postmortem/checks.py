"""The five checks. Each judges one part of the story, so that one mistake does not fail them all."""

from dataclasses import dataclass, replace

from inquest.domain.postmortem import CheckName, CheckResult
from inquest.postmortem.observed import Observed
from inquest.postmortem.story import Story
from inquest.postmortem.wording import between, counted

_ROUNDING_SECONDS = 180
_HOUR, _WIDEST_ZONE_HOURS = 3600, 14
_NO_FAILURES = "No failures that begin or end were found in the logs."
_NO_CLAIM = "The account names no cause."


@dataclass(frozen=True)
class _Verdict:
    passed: bool | None
    """None when the check could not be made."""
    reason: str
    evidence: tuple[str, ...] = ()


def run_checks(story: Story) -> list[CheckResult]:
    verdicts: dict[CheckName, _Verdict] = {
        "same_cause": _same_cause(story),
        "evidence_supports": _evidence_supports(story),
        "fix_worked": _fix_worked(story),
        "times_match": _times_match(story),
    }
    verdicts["no_contradiction"] = _no_contradiction(story, verdicts)
    return [
        CheckResult(
            name=name,
            passed=verdict.passed is True,
            made=verdict.passed is not None,
            reason=verdict.reason,
            evidence=list(dict.fromkeys(verdict.evidence)),
        )
        for name, verdict in verdicts.items()
    ]


def _same_cause(story: Story) -> _Verdict:
    if story.claim is None:
        return _Verdict(None, _NO_CLAIM)
    if story.finding is None:
        return _Verdict(None, "The blind investigation found no cause to compare with.")
    found, evidence = story.finding.in_brief, (*story.finding.gist.evidence,)
    if story.agrees:
        return _Verdict(True, f"Not knowing the reported cause, the investigation found: {found}", evidence)
    if not story.has_rival:
        reason = f"The investigation neither found nor ruled out the reported cause. It got this far: {found}"
        return _Verdict(None, reason, evidence)
    reason = f"The reported cause is {story.claim_in_words}, but the investigation found: {found}"
    return _Verdict(False, reason, evidence)


def _evidence_supports(story: Story) -> _Verdict:
    testimony, finding = story.testimony, story.finding
    if story.claim is None:
        return _Verdict(None, _NO_CLAIM)
    if testimony and (testimony.bearing == "supports" or (testimony.bearing == "suggests" and story.agrees)):
        return _Verdict(True, testimony.reason, (*testimony.evidence,))
    if finding and story.agrees:
        return _Verdict(True, "The investigation's quoted evidence is about the reported cause.", (*finding.evidence,))
    if finding and story.explains_dependency:
        reason = "The dependency that failed is the one that the account blames; why it failed does not show here."
        return _Verdict(True, reason, (*finding.evidence,))
    if testimony is None:
        return _Verdict(None, _NO_FAILURES)
    if testimony.bearing == "suggests":
        # With no rival cause, new failures right after a release are evidence. Beside one, they are coincidence.
        but = "Nothing else ties it to them." if story.has_rival else "That fits the account, and does not prove it."
        return _Verdict(not story.has_rival, f"{testimony.reason} {but}", (*testimony.evidence,))
    return _Verdict(False, testimony.reason, (*testimony.evidence,))


def _fix_worked(story: Story) -> _Verdict:
    observed, logged = story.observed, story.logged_fix
    if not story.account.fix:
        return _Verdict(None, "The account names no fix.")
    if observed is None:
        return _Verdict(None, _NO_FAILURES)
    said = story.times.fix.timestamp() if story.times.fix else logged.time if logged else None
    if said is None:
        return _undated_fix(story, observed)
    verdict = _fix_at(said, observed, story.tolerance)
    if logged is None:
        return verdict
    if abs(logged.time - said) <= _ROUNDING_SECONDS:
        return _Verdict(verdict.passed, verdict.reason, (observed.landmark(logged), *verdict.evidence))
    if verdict.passed and logged.time > observed.course.end + story.tolerance:
        verdict = _fix_at(logged.time, observed, story.tolerance)
    also = f" The account puts it at {observed.clock(said)}, and the logs at {observed.clock(logged.time)}."
    return _Verdict(verdict.passed, verdict.reason + also, (*verdict.evidence, observed.landmark(logged)))


def _undated_fix(story: Story, observed: Observed) -> _Verdict:
    """A fix that is said to have brought the recovery was made by then."""
    if story.times.recovery is None:
        if len(spells := observed.course.spells) > 1:
            reason = f"The fix has no time, and the failures came back at {observed.clock(spells[-1].start)}."
            return _Verdict(None, reason, (observed.first_of(spells[-1]),))
        return _Verdict(None, "Neither the account nor the logs say when the fix was made.")
    verdict = _fix_at(story.times.recovery.timestamp(), observed, story.tolerance)
    return replace(verdict, reason=f"{verdict.reason} The fix is dated by the reported recovery.")


def _fix_at(fix: float, observed: Observed, tolerance: float) -> _Verdict:
    course, when = observed.course, f"the fix at {observed.clock(fix)}"
    if fix < course.start - _ROUNDING_SECONDS:
        began = f"The failures began at {observed.clock(course.start)}, after {when}."
        return _Verdict(False, began, (observed.first_of(course.spells[0]),))
    spell = [course.spells[0], *(spell for spell in course.spells if spell.start <= fix)][-1]
    ended, evidence = observed.clock(spell.end), (observed.last_of(spell), observed.tally(course.main))
    if relapse := next((later for later in course.spells if later.start > spell.end), None):
        reason = f"The failures paused at {ended}, but came back at {observed.clock(relapse.start)}, after {when}."
        return _Verdict(False, reason, (observed.first_of(relapse), *evidence))
    if fix - spell.end > max(_ROUNDING_SECONDS, 3 * course.pause) and not course.is_end_seen:
        return _Verdict(None, f"The logs end at {observed.clock(course.span.end)}, before {when}.", evidence)
    if fix - spell.end > max(_ROUNDING_SECONDS, 3 * course.pause):
        return _Verdict(False, f"The failures ended at {ended}, {between(spell.end, fix)} before {when}.", evidence)
    if spell.end - fix > 1.5 * tolerance:
        return _Verdict(False, f"The failures went on until {ended}, {between(fix, spell.end)} after {when}.", evidence)
    if len(course.lingering):
        reason = f"The failures thinned out at {ended}, but {len(course.lingering):,} more followed {when}."
        return _Verdict(False, reason, evidence)
    if not course.is_end_seen:
        return _Verdict(
            None, f"The logs end at {observed.clock(course.span.end)}, too soon to show a recovery.", evidence
        )
    quiet = between(spell.end, course.span.end)
    timing = f"ended at {ended}, after {when}"
    if spell.end // 60 == fix // 60:
        timing = f"ended with {when}"
    elif spell.end < fix:
        timing = f"lasted until {when} (the last is {between(spell.end, fix)} before it)"
    return _Verdict(True, f"The failures {timing}, and stayed away for the remaining {quiet} of logs.", evidence)


def _times_match(story: Story) -> _Verdict:
    observed, times = story.observed, story.times
    if observed is None:
        return _Verdict(None, _NO_FAILURES)
    course = observed.course
    if times.start is None:
        return _Verdict(None, "The account does not say when it began.")
    said, evidence = times.start.timestamp(), [observed.first_of(course.spells[0])]
    tolerance = max(story.tolerance, 2 * course.pause)
    if not course.is_start_seen and said < course.start:
        return _Verdict(None, f"The logs begin at {observed.clock(course.span.start)}, already failing.", (*evidence,))
    matches = abs(said - course.start) <= tolerance
    reason = f"The reported start is {observed.clock(said)}; the first failure is at {observed.clock(course.start)}"
    reason += "." if matches else f", {between(said, course.start)} {'later' if course.start > said else 'earlier'}."
    if times.recovery and course.is_end_seen:
        said = times.recovery.timestamp()
        spell = min(course.spells, key=lambda spell: abs(spell.end - said))
        matches &= abs(spell.end - said) <= tolerance
        reason += f" The reported end is {observed.clock(said)}; the failures stop at {observed.clock(spell.end)}."
        evidence.append(observed.last_of(spell))
    return _Verdict(matches, reason + _zone_advice(story, observed), (*evidence,))


def _zone_advice(story: Story, observed: Observed) -> str:
    """Both ends off by the same whole hours are seldom two slips of memory."""
    start, end = story.times.start, story.times.recovery or story.times.fix
    if start is None or end is None:
        return ""
    errors = (start.timestamp() - observed.course.start, end.timestamp() - observed.course.end)
    hours = round(errors[0] / _HOUR)
    if not 0 < abs(hours) <= _WIDEST_ZONE_HOURS or any(abs(e - hours * _HOUR) > story.tolerance for e in errors):
        return ""
    return f" Both ends are off by {counted(abs(hours), 'hour')}; the account and the logs may be in different zones."


def _no_contradiction(story: Story, verdicts: dict[CheckName, _Verdict]) -> _Verdict:
    """A misremembered time has its own check; this one is about what happened."""
    observed, testimony = story.observed, story.testimony
    against: list[_Verdict] = []
    if testimony and testimony.bearing == "contradicts":
        against.append(_Verdict(False, "The logs speak against the reported cause.", (*testimony.evidence,)))
    elif verdicts["same_cause"].passed is False and not verdicts["evidence_supports"].passed:
        against.append(_Verdict(False, "The evidence points to another cause.", verdicts["same_cause"].evidence))
    if verdicts["fix_worked"].passed is False:
        reason = "The logs contradict that the reported fix ended the incident."
        against.append(_Verdict(False, reason, verdicts["fix_worked"].evidence))
    elif observed and (untold := _untold_relapse(story, observed)):
        against.append(untold)
    if against:
        return _Verdict(False, " ".join(v.reason for v in against), tuple(e for v in against for e in v.evidence))
    if observed is None and story.report.outcome == "no_fault":
        healthy = [name for h in story.report.hypotheses if h.origin == "health" for name in h.evidence]
        reason = "The data cover the reported time, and show no fault."
        return _Verdict(False, reason, (*story.dossier.adopt(healthy[:2]),))
    if observed is None and story.finding is None:
        return _Verdict(None, "There is no data on the failure to hold the story against.")
    return _uncontradicted(story, verdicts)


def _untold_relapse(story: Story, observed: Observed) -> _Verdict | None:
    told = max(filter(None, (story.times.recovery, story.times.fix)), default=None)
    for spell in observed.course.spells[1:]:
        if told and spell.start > told.timestamp():
            reason = f"The failures came back at {observed.clock(spell.start)}, after the reported end."
            return _Verdict(False, reason, (observed.first_of(spell),))
    return None


def _uncontradicted(story: Story, verdicts: dict[CheckName, _Verdict]) -> _Verdict:
    if story.claim is None and not story.account.fix:
        return _Verdict(None, "The account names neither a cause nor a fix.")
    records = counted(len(story.observed.history.index), "log record") if story.observed else "data"
    lead = "Apart from the times, nothing" if verdicts["times_match"].passed is False else "Nothing"
    evidence = (story.observed.tally(story.observed.course.main),) if story.observed else ()
    return _Verdict(True, f"{lead} in the {records} speaks against what the account says.", evidence)
