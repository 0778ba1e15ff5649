"""Tells from the logs alone when the trouble began."""

from collections.abc import Iterable, Iterator

from inquest.analysis.logs.episodes import Episode, Span, find_episode
from inquest.analysis.logs.groups import Group
from inquest.analysis.logs.traffic import Traffic

_COMPARABLE = 0.25
_LEAST_HEARTBEATS = 20


def find_onset(groups: list[Group], traffic: Traffic, whole: Span) -> float | None:
    """The gravest kind of sign decides, so that a deploy's new notices and warnings do not pass for the trouble."""
    errors = [group for group in groups if group.template.gravity == 2]
    warnings = [group for group in groups if group.template.gravity == 1]
    return (
        _start_of([*(find_episode(_timed(group).times, group.span) for group in errors), *traffic.episodes()])
        or _start_of(_rare_and_late(errors, whole))
        or _start_of(find_episode(_timed(group).times, group.span) for group in warnings)
        or _start_of(_silences(groups, whole))
    )


def _timed(group: Group) -> Group:
    is_inside = group.times >= group.span.start
    return Group(group.template, group.service, group.rows[is_inside], group.times[is_inside], group.span)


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


def _rare_and_late(errors: list[Group], whole: Span) -> Iterator[Episode]:
    """Errors too few for statistics count when a long quiet comes before them, as with one crash."""
    for group in errors:
        # A file of nothing but errors begins with its first one, and then the other files are the baseline.
        is_alone = group.times[0] == group.span.start and group.template.family.is_stack
        span = whole if is_alone else group.span
        quiet = (group.times[0] - span.start) / max(span.end - span.start, 1e-9)
        chance = (1 - min(quiet, 0.999)) ** len(group.times)
        if quiet > 0.1 and chance < (0.75 if group.template.family.is_stack else 0.15):
            yield Episode(group.times[0], group.times[-1], (1 - chance) * (1 + 4 * group.template.family.is_stack))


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
                yield Episode(last + 1e-3, whole.end, len(group.times))
