"""The records in which someone or something acted: a deploy, a rollback, a restart, a clean-up."""

import re
from dataclasses import dataclass

from inquest.analysis.course import Course, History
from inquest.analysis.logs.releases import find_releases
from inquest.domain.logs import LogRecord
from inquest.postmortem.claims import mechanisms_shown

_ACTS = {
    "rollback": r"roll(?:ed|ing)?(?: \S+){0,3}[ _-]?back|revert|rollout undo",
    "deploy": r"deploy|releas|roll(?:ed|ing)? ?out",
    "restart": r"restart|reboot|bounced|\bstart(?:ing|ed)\b.*\b(?:version|v\d|server|service|pid)|booting|listening on"
    r"|\bstarted \w*app\w* in \d|\bkicked\b",
    "failover": r"fail(?:ed|ing)?[ _-]?over|switch(?:ed|ing)|promot",
    "clean-up": r"\bfree[d ]|clean|clear|delet|remov|prun|purg|truncat|vacuum",
    "capacity": r"scal(?:ed|ing)|resiz|expand|extend|\bgrew\b",
    "setting": r"reload|config\w* (?:chang|updat|appl)|\bflag\b|disabl|enabled|renew|\bset to\b",
    "migration": r"migrat",
    "block": r"\bblock(?:ed|ing)\b|\bbann?ed\b",
}
_VERSION_FIELDS = ("version", "release", "tag", "sha", "commit", "revision")
_RARE = 12
_PRECURSOR_SECONDS, _MOST_PRECURSORS = 180, 2
_BEFORE_SECONDS, _AFTER_SECONDS = 3600, 2 * 3600
_CLOCK_SLACK_SECONDS = 120


@dataclass(frozen=True)
class Landmark:
    time: float
    record: LogRecord
    acts: frozenset[str]
    names: tuple[str, ...] = ()
    """Of the release that first shows here: its version, its commit, or both."""

    @property
    def release(self) -> str | None:
        return max(self.names, key=lambda name: "." in name, default=None)


def acts_in(text: str) -> frozenset[str]:
    return frozenset(name for name, signs in _ACTS.items() if re.search(signs, text, re.IGNORECASE))


def find_landmarks(history: History, course: Course) -> list[Landmark]:
    """Those around the incident, in time order, and every release's first appearance."""
    found = {(mark.record.source, mark.record.line): mark for mark in (*_acts(history, course), *_releases(history))}
    return sorted(found.values(), key=lambda mark: mark.time)


def find_precursors(history: History, course: Course) -> list[Landmark]:
    """Signs of trouble that show for the first time just before the failures, such as a process being killed."""
    own = {int(signal.rows[0]) for signal in course.signals}
    marks = []
    for group in history.groups if course.is_start_seen else ():
        time, row = float(group.times[0]), int(group.rows[0])
        if -_PRECURSOR_SECONDS <= time - course.start <= 1 and row not in own and not group.template.family.label:
            record = history.index.record(row)
            if group.template.gravity == 2 or mechanisms_shown(record.message[:300]):
                marks.append(Landmark(time, record, frozenset()))
    return sorted(marks, key=lambda mark: mark.time)[:_MOST_PRECURSORS]


def release_at(landmarks: list[Landmark], moment: float) -> Landmark | None:
    arrived = [mark for mark in landmarks if mark.release and mark.time <= moment + _CLOCK_SLACK_SECONDS]
    return arrived[-1] if arrived else None


def _acts(history: History, course: Course) -> list[Landmark]:
    marks = []
    for group in history.groups:
        template = group.template
        if len(group.rows) <= _RARE and template.gravity < 2 and not template.family.label:
            for row, time in zip(group.rows.tolist(), group.times.tolist(), strict=True):
                if course.start - _BEFORE_SECONDS <= time <= course.end + _AFTER_SECONDS:
                    record = history.index.record(row)
                    marks.append(Landmark(time, record, acts_in(record.message[:300])))
    return [mark for mark in marks if mark.acts]


def _releases(history: History) -> list[Landmark]:
    marks: dict[tuple[str, int], Landmark] = {}
    for release in find_releases(history.index, history.groups):
        first = release.first_seen
        records = history.index.records(since=first, until=first) if first else ()
        record = next((record for record in records if release.name in record.raw), None)
        if first and record:
            acts = acts_in(record.message[:300]) | {"deploy"}
            known = marks.get((record.source, record.line))
            # In "from 2.8.0 to 2.8.1" the later name is the new one, so only one of another sort is an alias.
            others = [*(known.names if known else ()), *(str(record.fields.get(key, "")) for key in _VERSION_FIELDS)]
            aliases = [name for name in others if name and ("." in name) != ("." in release.name)]
            marks[record.source, record.line] = Landmark(first.timestamp(), record, acts, (release.name, *aliases))
    return list(marks.values())
