"""What changed in the logs when the trouble began."""

import math
from collections import defaultdict
from datetime import UTC, datetime
from statistics import median_low
from typing import Literal

import numpy as np

from inquest.analysis.logs.columns import Rows
from inquest.analysis.logs.contrast import concentration
from inquest.analysis.logs.episodes import SIGNIFICANT, Span, find_episode, rise
from inquest.analysis.logs.gauges import find_climbs
from inquest.analysis.logs.groups import Group, groups_of, span_of
from inquest.analysis.logs.index import LogIndex, moment
from inquest.analysis.logs.onset import find_onset
from inquest.analysis.logs.precursors import find_precursors
from inquest.analysis.logs.releases import find_releases
from inquest.analysis.logs.summary import add_quotes
from inquest.analysis.logs.traffic import Traffic
from inquest.analysis.logs.values import common_values
from inquest.domain.incident import Window
from inquest.domain.logs import LogPattern, LogSurvey, Series
from inquest.sources.times import format_time

Novelty = Literal["new", "surging", "chronic", "vanished"]

_MOST_OF_A_NOVELTY = {"new": 25, "surging": 12, "chronic": 25, "vanished": 6}
_LEAST_BASELINE_RECORDS = 3
_LEAST_SURGE = 3
_LEAST_STEADY = 20
_NOTABLE = 5.0
"""Less than an episode needs, as only one moment is tried."""
_PROMPT_SECONDS = 300
_SERIES_POINTS = 60


def survey_logs(index: LogIndex, window: Window) -> LogSurvey:
    until = window.until.timestamp() if window.until else math.inf
    groups, traffic, whole = groups_of(index, until), Traffic(index, until), span_of(index.columns, until)
    onset = window.since.timestamp() if window.since else find_onset(groups, traffic, whole)
    survey = LogSurvey(coverage=index.coverage(), assumptions=list(index.assumptions), onset=moment(onset or math.nan))
    if onset is not None and np.count_nonzero(index.columns.times < onset) >= _LEAST_BASELINE_RECORDS:
        survey.has_baseline = True
        survey.traffic = traffic.shifts(onset)
        survey.precursors = find_precursors(index, groups, onset)
    if onset is not None and 0 < whole.end < onset:
        survey.assumptions.append(f"The logs end at {format_time(moment(whole.end))}, before the trouble began.")
    survey.patterns = _patterns(index, groups, onset if survey.has_baseline else None, whole)
    survey.climbs = find_climbs(index, groups, onset)
    survey.releases = find_releases(index, groups)
    survey.error_rate = _error_rate(groups, whole)
    add_quotes(survey)
    return survey


def _patterns(index: LogIndex, groups: list[Group], onset: float | None, whole: Span) -> list[LogPattern]:
    growth = _growth_of_ordinary_work(groups, onset)
    judged = [(group, _novelty(group, onset, whole, growth), _count_before(group, onset)) for group in groups]
    strays = _stray_server_errors(groups, onset, whole, growth)
    judged = [(group, "chronic" if id(group) in strays else novelty, before) for group, novelty, before in judged]
    peers = _ordinary_rows(groups, onset)
    judged.sort(key=lambda item: _rank(*item))
    room, patterns = dict(_MOST_OF_A_NOVELTY), []
    for group, novelty, before in judged:
        if room[novelty] and (novelty != "chronic" or group.template.gravity):
            room[novelty] -= 1
            telling = group.rows[before:] if before < len(group.rows) else group.rows
            is_news = novelty in ("new", "surging") and group.template.gravity and group.service in peers
            patterns.append(
                LogPattern(
                    id=group.template.id,
                    template=group.template.text,
                    level=group.template.level,
                    service=group.service,
                    novelty=novelty,
                    before=before,
                    after=len(group.rows) - before,
                    first_seen=moment(group.times[0]),
                    last_seen=moment(np.fmax.reduce(group.times)),
                    example=index.record(telling[0]),
                    values=common_values(index, group.template, telling),
                    concentration=concentration(index, telling, peers[group.service]) if is_news else None,
                )
            )
    return patterns


def _stray_server_errors(groups: list[Group], onset: float | None, whole: Span, growth: float) -> set[int]:
    """A trickle of 5xx answers always reaches some route for the first time. That is news only if all of them rose."""
    failed = [g for g in groups if g.template.family.label[:1] == "5" and not g.template.family.is_stack]
    before = sum(_count_before(group, onset) for group in failed)
    after = sum(len(group.rows) for group in failed) - before
    if onset is None or not before or rise(before, after, onset - whole.start, (whole.end - onset) * growth) > 2:
        return set()
    return {id(group) for group in failed if len(group.rows) - _count_before(group, onset) < 3}


def _ordinary_rows(groups: list[Group], onset: float | None) -> dict[str | None, Rows]:
    """By service, the records since the onset that are no complaint."""
    parts = defaultdict(list)
    for group in groups:
        if not group.template.gravity:
            parts[group.service].append(group.rows[_count_before(group, onset) :])
    return {service: np.concatenate(rows) for service, rows in parts.items()}


def _growth_of_ordinary_work(groups: list[Group], onset: float | None) -> float:
    """How many times busier the system is since the onset. Errors that only keep pace with that have not surged."""
    counts = [(group, _count_before(group, onset)) for group in groups if not group.template.gravity]
    growths = [
        (len(group.rows) - before) / max(group.span.end - onset, 1e-3) / before * (onset - group.span.start)
        for group, before in counts
        if onset is not None and before >= _LEAST_STEADY
    ]
    return max(1.0, median_low(growths or [1.0]))


def _count_before(group: Group, onset: float | None) -> int:
    return 0 if onset is None else int(np.searchsorted(group.times, onset))


def _novelty(group: Group, onset: float | None, whole: Span, growth: float) -> Novelty:
    if onset is None or math.isnan(group.times[0]):
        return "chronic"
    before = _count_before(group, onset)
    after = len(group.times) - before
    time_before, time_after = onset - group.span.start, max(group.span.end - onset, 1e-3)
    if before == 0:
        return "new" if _is_newcomer(group, onset, time_before, time_after) else "chronic"
    if after == 0:
        was_steady = group.times[-1] - group.times[0] > time_before / 3 and onset - group.times[-1] < time_before / 2
        is_missed = before / max(time_before, 1e-3) * (whole.end - onset) >= SIGNIFICANT
        return "vanished" if was_steady and is_missed and before >= 5 else "chronic"
    # People notice trouble late, and causes come before symptoms: what began shortly before the onset is new too.
    quiet = group.times[0] - group.span.start
    needed = _NOTABLE if onset - group.times[0] <= 2 * _PROMPT_SECONDS else SIGNIFICANT
    if quiet > time_before / 2 and rise(0, len(group.times), quiet, group.span.end - group.times[0]) >= needed:
        return "new"
    if growth >= 1.5 and group.template.gravity and rise(before, after, time_before, time_after * growth) < _NOTABLE:
        return "chronic"
    if after / time_after >= _LEAST_SURGE * before / max(time_before, 1e-3):
        return "surging" if rise(before, after, time_before, time_after) >= _NOTABLE else "chronic"
    # A surge that began early or is already over is diluted in those averages.
    episode = find_episode(group.times[~np.isnan(group.times)], group.span) if group.template.gravity else None
    is_near = episode and episode.end >= onset and abs(episode.start - onset) < time_before / 2
    return "surging" if is_near else "chronic"


def _is_newcomer(group: Group, onset: float, time_before: float, time_after: float) -> bool:
    """Something rare may have missed a short baseline by chance; then it must at least come with the trouble."""
    if time_before <= 0:
        return group.template.gravity > 0
    expected_before = len(group.times) * time_before / time_after
    is_prompt = group.times[0] - onset < max(min(time_before, time_after) / 10, _PROMPT_SECONDS)
    return bool(is_prompt or expected_before >= (0.5 if group.template.gravity == 2 else 2))


def _rank(group: Group, novelty: Novelty, before: int) -> tuple[object, ...]:
    """Changed failures, then other changes, then the usual noise; a stack trace says more than a line."""
    template, after = group.template, len(group.rows) - before
    has_risen = novelty in ("new", "surging")
    tier = -template.gravity if has_risen else 1 if novelty == "vanished" else 4 - template.gravity
    is_access_line = bool(template.family.label) and not template.family.is_stack
    weight = (after or before / 1000) * (10 if template.family.is_stack else 0.1 if is_access_line else 1)
    return tier, -weight * (2 if novelty == "new" else 1), template.text, group.service or ""


def _error_rate(groups: list[Group], whole: Span) -> Series | None:
    length = whole.end - whole.start
    if length <= 0:
        return None
    step = math.ceil(length / _SERIES_POINTS)
    edges = whole.start + step * np.arange(length // step + 2)
    counts = np.zeros(len(edges) - 1)
    for group in groups:
        if group.template.gravity == 2:
            counts += np.diff(np.searchsorted(group.times, edges))
    points = [
        (datetime.fromtimestamp(edge, UTC), round(60 * count / step, 2))
        for edge, count in zip(edges.tolist(), counts.tolist(), strict=False)
    ]
    return Series(name="Errors in the logs", unit="per minute", points=points)
