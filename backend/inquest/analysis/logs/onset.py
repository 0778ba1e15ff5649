"""Tells from the logs alone when the trouble began."""

import math
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from inquest.analysis.logs.episodes import Episode, Span, find_episode
from inquest.analysis.logs.groups import Group
from inquest.analysis.logs.traffic import Traffic

_COMPARABLE = 0.25
_LEAD_SECONDS = 60
_LEAST_HEARTBEATS = 20
_LEAST_RESTARTS = 4
_FATAL = re.compile(r"(?i)out of memory|oom-kill|no space left|segfault|I/O error, dev")
"""The kernel says these once, and syslog files keep no level."""
_STARTS = re.compile(r"(?i)\b(?:(?:re)?start(?:ing|ed|up)|booting|listening on)\b")


def find_onset(groups: list[Group], traffic: Traffic, whole: Span) -> float | None:
    """The gravest kind of sign decides, so that a deploy's new notices and warnings do not pass for the trouble."""
    notices, warnings, errors = ([group for group in groups if group.template.gravity == rank] for rank in range(3))
    onset = (
        _start_of([*map(_episode_of, errors), *traffic.episodes()])
        or _start_of(_late_starters(errors, whole, _is_beyond_chance))
        or _start_of(map(_episode_of, warnings))
        or _start_of(_late_starters(errors, whole, _is_crash))
        or _start_of(_late_starters([g for g in groups if _FATAL.search(g.template.text)], whole, _is_lone))
        or _start_of(_late_starters(errors if len(errors) == 1 else [], whole, _is_lone))
        or _start_of(_restarts(notices))
        or _start_of(_silences(groups, whole))
    )
    if onset is None:
        return None
    # The first request to fail logs its retries and its error just before its status.
    earliest = onset - min(_LEAD_SECONDS, (onset - whole.start) / 20)
    return math.floor(min([onset, *(group.times[0] for group in errors + warnings if group.times[0] >= earliest)]))


def _episode_of(group: Group) -> Episode | None:
    return find_episode(group.times[group.times >= group.span.start], group.span)


def _start_of(found: Iterable[Episode | None]) -> float | None:
    """The start of the strongest episode, or of a comparable one that leads into it."""
    episodes = [episode for episode in found if episode]
    if not episodes:
        return None
    main = max(episodes, key=lambda episode: (episode.strength, episode.start))
    return float(
        min(
            episode.start
            for episode in episodes
            if episode.strength >= _COMPARABLE * main.strength and episode.end >= main.start
        )
    )


def _late_starters(errors: list[Group], whole: Span, counts: Callable[[Group, float], bool]) -> Iterator[Episode]:
    """Errors too few to have a rate, judged by the share of the log that is quiet before the first."""
    for group in errors:
        # A file of nothing but errors begins with its first one, and then the other files are the baseline.
        is_alone = group.times[0] == group.span.start and group.template.family.is_stack
        span = whole if is_alone else group.span
        quiet = (group.times[0] - span.start) / max(span.end - span.start, 1e-9)
        if quiet > 0.1 and counts(group, quiet):
            yield Episode(group.times[0], group.times[-1], quiet * len(group.times))


def _is_beyond_chance(group: Group, quiet: float) -> bool:
    return len(group.times) > 1 and (1 - quiet) ** len(group.times) < 0.01


def _is_crash(group: Group, quiet: float) -> bool:
    is_grave = group.template.family.is_stack or group.template.level == "critical"
    return is_grave and _is_lone(group, quiet)


def _is_lone(group: Group, quiet: float) -> bool:
    return quiet > (0.25 if len(group.times) <= 2 else 0.45)


def _restarts(notices: list[Group]) -> Iterator[Episode]:
    """A process that is killed logs no error; it only starts again, and again."""
    for group in notices:
        if _STARTS.search(group.template.text) and len(group.times) > _LEAST_RESTARTS:
            pauses = np.diff(group.times, prepend=group.span.start)
            first = int(pauses.argmax())
            later = pauses[first + 1 :]
            if len(later) >= _LEAST_RESTARTS and first <= 2 and pauses[first] > 4 * np.median(later) > 1:
                yield Episode(group.times[first], group.times[-1], len(later))


def _silences(groups: list[Group], whole: Span) -> Iterator[Episode]:
    """A steady message that stops, with nothing new in its place, as when a worker hangs."""
    starts = [group.times[0] for group in groups if len(group.times) >= _LEAST_HEARTBEATS]
    for group in groups:
        if len(group.times) >= _LEAST_HEARTBEATS:
            first, last = group.times[0], group.times[-1]
            longest_pause = (group.times[1:] - group.times[:-1]).max()
            is_replaced = any(abs(start - last) <= 5 * longest_pause for start in starts)
            has_stopped = whole.end - last > max(10 * longest_pause, (whole.end - whole.start) / 20)
            if has_stopped and last - first > (whole.end - whole.start) / 4 and not is_replaced:
                yield Episode(last + 1, whole.end, len(group.times))
