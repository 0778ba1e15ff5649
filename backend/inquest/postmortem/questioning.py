"""The pointed questions: what do the data say of the very thing that the reporter blames?"""

from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np

from inquest.analysis.logs.groups import Group
from inquest.analysis.spells import find_spells
from inquest.postmortem.claims import Claim, is_same_release, mechanisms_shown
from inquest.postmortem.landmarks import Landmark, release_at
from inquest.postmortem.observed import Observed, headline_of
from inquest.postmortem.wording import between, counted, quoted

Bearing = Literal["supports", "suggests", "contradicts", "silent"]
"""Timing alone only suggests."""

_MOST_KINDS = 1500
_LEAD_SECONDS = 3600
_CLOCK_SLACK_SECONDS = 180
_LEAST_FOR_ALL_DAY = 3


@dataclass(frozen=True)
class Testimony:
    bearing: Bearing
    reason: str
    evidence: list[str] = field(default_factory=list)


def question(claim: Claim, observed: Observed) -> Testimony:
    if claim.releases or ("release" in claim.concepts and not claim.mechanisms):
        return _about_release(claim, observed)
    testimony = _about_records(claim, observed)
    if testimony.bearing == "silent" and "change" in claim.concepts and not (claim.words or claim.mechanisms):
        return _about_release(claim, observed)
    return testimony


def _silent(reason: str, observed: Observed) -> Testimony:
    """An absence has no quote, so this one shows what the logs hold in its place."""
    instead = f"What sets in is {quoted(headline_of(observed.first_record))}."
    evidence = [observed.error(), observed.tally(observed.course.main)]
    return Testimony("silent", f"{reason} {instead}", evidence)


def _about_release(claim: Claim, observed: Observed) -> Testimony:
    start = observed.course.start
    running = release_at(observed.landmarks, start)
    named = [m for m in observed.landmarks if any(is_same_release(*pair) for pair in product(m.names, claim.releases))]
    acts = {"deploy"} if "release" in claim.concepts else {"deploy", "setting", "migration"}
    deploys = [m for m in observed.landmarks if m.acts & acts and m.time <= start + _CLOCK_SLACK_SECONDS]
    mark = named[0] if named else None if claim.releases else next(reversed(deploys), None)
    if mark is None:
        which = f"release {claim.releases[0]}" if claim.releases else "a deploy before the failures"
        if running and claim.releases:
            reason = f"The logs never show {which}; release {running.release} was running when the failures began."
            if "." in claim.releases[0] and "." in (running.release or ""):
                return Testimony("contradicts", reason, [observed.landmark(running)])
            return _about_arrival(running, observed)  # The logs may know the release by its commit, or the reverse.
        if deploys:
            return _about_arrival(deploys[-1], observed)
        return _without_deploys(which, observed)
    return _about_arrival(mark, observed)


def _without_deploys(which: str, observed: Observed) -> Testimony:
    """Many logs record no deploy. An exception that no outside fault explains is still what a bad one looks like."""
    testimony, course, record = (
        _silent(f"The logs never show {which}.", observed),
        observed.course,
        observed.first_record,
    )
    headline, is_new = headline_of(record), course.is_start_seen and course.main.times[0] >= course.start
    if record.stack and is_new and not (mechanisms_shown(headline) or Claim.shows("dependency", headline)):
        reason = f"The logs record no deploys, but {quoted(headline)} is a new fault in the code, as a release brings."
        return Testimony("suggests", reason, testimony.evidence)
    return testimony


def _about_arrival(mark: Landmark, observed: Observed) -> Testimony:
    course = observed.course
    evidence = [observed.landmark(mark), observed.first_of(course.spells[0])]
    name = f"Release {mark.release}" if mark.release else quoted(headline_of(mark.record))
    when = f"{name} first shows at {observed.clock(mark.time)}, {between(mark.time, course.start)}"
    if mark.time > course.start + _CLOCK_SLACK_SECONDS:
        return Testimony("contradicts", f"{when} after the failures began.", evidence)
    running = release_at(observed.landmarks, course.start)
    if running and mark.release and running.time > mark.time and running.record.service == mark.record.service:
        reason = f"{name} had been replaced by {running.release} when the failures began."
        return Testimony("contradicts", reason, [*evidence, observed.landmark(running)])
    if course.start - mark.time > _LEAD_SECONDS or mark.time - observed.history.span.start < 60:
        return Testimony("silent", f"{when} before the first failure, and ran well in between.", evidence)
    return Testimony("suggests", f"{when} before the first failure.", evidence)


def _about_records(claim: Claim, observed: Observed) -> Testimony:
    groups = sorted(observed.history.groups, key=lambda group: (-group.template.gravity, -len(group.rows)))
    scored = [(_fit(claim, group, observed), group) for group in groups[:_MOST_KINDS]]
    best = max((score for score, _ in scored), default=0)
    if best < 1:
        return _silent(f"None of the {counted(len(observed.history.index), 'log record')} shows it.", observed)
    fitting = [group for score, group in scored if score >= max(1, best - 0.5)]
    with_trouble = [(group, row) for group in fitting if (row := _first_with_trouble(group, observed)) is not None]
    index, course = observed.history.index, observed.course
    if with_trouble:
        group, row = with_trouble[0]
        record = index.record(row)
        cited = observed.dossier.record(record, "What the reporter blames, as it was logged.")
        when = observed.clock(float(index.columns.times[row]))
        reason = f"{quoted(headline_of(record))} sets in at {when}, with the failures."
        return Testimony("supports", reason, [cited, observed.tally(group)])
    group = fitting[0]
    record, before = index.record(int(group.rows[0])), int(np.searchsorted(group.times, course.start))
    evidence = [observed.dossier.record(record, "What the reporter blames, first logged."), observed.tally(group)]
    what, first = quoted(headline_of(record)), observed.clock(float(group.times[0]))
    if before >= _LEAST_FOR_ALL_DAY:
        reason = f"{what} was logged {counted(before, 'time')} before the failures, from {first} on"
        return Testimony("contradicts", f"{reason}, and did not rise with them.", evidence)
    if before == 0:
        return Testimony("contradicts", f"{what} first shows at {first}, after the failures began.", evidence)
    return Testimony("silent", f"{what} is logged at {first}, long before the failures.", evidence)


def _fit(claim: Claim, group: Group, observed: Observed) -> float:
    """Routine records name every component all day, and say nothing of its health."""
    is_routine = group.template.gravity == 0 and (len(group.rows) > _LEAST_FOR_ALL_DAY or not claim.mechanisms)
    if is_routine or (group.template.family.label[:1].isdigit() and not group.template.family.is_stack):
        return 0
    during = min(int(np.searchsorted(group.times, observed.course.start)), len(group.rows) - 1)
    record = observed.history.index.record(int(group.rows[during]))
    return claim.shared_with(f"{headline_of(record)}\n{record.raw[:4000]}")


def _first_with_trouble(group: Group, observed: Observed) -> int | None:
    """Its first record that could have set the failures off: new or surging, and no later than they are."""
    course = observed.course
    times = group.times[~np.isnan(group.times)]
    latest = course.start + max(_CLOCK_SLACK_SECONDS, 3 * course.pause)
    for spell in find_spells(times, group.span):
        if spell.start <= latest and spell.end >= course.start - _CLOCK_SLACK_SECONDS:
            return int(group.rows[np.searchsorted(times, spell.start)])
    is_new = times[0] >= course.start - min(_LEAD_SECONDS, (course.start - group.span.start) / 4)
    return int(group.rows[0]) if is_new and times[0] <= latest else None
