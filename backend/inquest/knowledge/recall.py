"""Chooses the past incidents and notes that bear on an incident."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from inquest.analysis.words import stems
from inquest.domain.knowledge import MemoryEntry, Note, Sign
from inquest.knowledge.signs import is_among, overlap, wording

_RELATED = 0.35
_MOST_RECALLED = 3
_NOTE_SLACK_MINUTES = 60
_EXPLANATION = re.compile(r"(?i)\b(?:because|due to|caused by)\b")
_CLOCK = re.compile(r"\b([01]?\d|2[0-3]):([0-5]\d)\b(?:\s*([ap])\.?m\b)?", re.IGNORECASE)
_GENERIC = stems("error errors fail failing failure problem issue broken service high low slow every always usually")


@dataclass(frozen=True)
class Situation:
    description: str
    symptoms: Sequence[Sign] = ()
    service: str | None = None
    alert: str | None = None
    onset: datetime | None = None
    """In the project's time zone, which is the one that notes are written in."""

    @cached_property
    def described(self) -> set[str]:
        return stems(f"{self.description} {self.alert or ''}") - _GENERIC


def similar_incidents(now: Situation, entries: Iterable[MemoryEntry]) -> list[tuple[MemoryEntry, float]]:
    scored = [(entry, _similarity(now, entry)) for entry in entries if entry.cause or entry.signature.symptoms]
    related = [(entry, score) for entry, score in scored if score >= _RELATED]
    return sorted(related, key=lambda pair: (pair[0].review != "confirmed", -pair[1]))[:_MOST_RECALLED]


def fitting_notes(now: Situation, notes: Iterable[Note]) -> list[Note]:
    seen = now.described.union(*map(wording, now.symptoms))
    fitting = [
        note
        for note in notes
        if _may_be_same(note.service, now.service) and is_about(note, seen) and _holds_at(note, now.onset)
    ]
    return fitting[:_MOST_RECALLED]


def is_about(note: Note, words: set[str]) -> bool:
    """Compared by what the note observes, since the reason that it gives is what the data may not show."""
    subject = stems(_EXPLANATION.split(note.text)[0] or note.text) - _GENERIC
    return len(subject & words) >= min(3, max(1, len(subject) / 2))


def _similarity(now: Situation, entry: MemoryEntry) -> float:
    if not _may_be_same(entry.service, now.service):
        return 0
    written = stems(f"{entry.title} {entry.symptom}") - _GENERIC
    told = 1 if entry.alert and entry.alert == now.alert else overlap(now.described, written)
    if known := [sign for sign in entry.signature.symptoms if sign.source == "logs"]:
        logged = sum(is_among(sign, now.symptoms) for sign in known) / len(known)
    else:
        logged = any(len(words := wording(sign) - _GENERIC) >= 2 and words <= written for sign in now.symptoms)
    return round(1 - (1 - 0.7 * told) * (1 - 0.9 * logged), 2)


def _may_be_same(service: str | None, other: str | None) -> bool:
    return not service or not other or service.casefold() == other.casefold()


def _holds_at(note: Note, onset: datetime | None) -> bool:
    """A note that names a time of day, or a span between two, holds only around then."""
    times = [
        (int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)) * 60 + int(minute)
        for hour, minute, half in _CLOCK.findall(note.text)
    ]
    if not times or onset is None:
        return True
    day, minute = 24 * 60, onset.hour * 60 + onset.minute
    is_span = len(times) == 2 and re.search(r"(?i)between|until|\bto\b|\d\s*[-–]\s*\d", note.text)
    spans = [(times[0], (times[1] - times[0]) % day)] if is_span else [(time, 0) for time in times]
    slack = _NOTE_SLACK_MINUTES
    return any((minute - start + slack) % day <= length + 2 * slack for start, length in spans)
