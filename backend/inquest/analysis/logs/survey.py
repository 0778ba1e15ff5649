"""What changed in the logs when the trouble began."""

import math
from datetime import UTC, datetime
from typing import Literal

import numpy as np

from inquest.analysis.logs.episodes import SIGNIFICANT, Span, find_episode, rise
from inquest.analysis.logs.groups import Group, groups_of, span_of
from inquest.analysis.logs.index import LogIndex, moment
from inquest.analysis.logs.onset import find_onset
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
    if onset is not None and 0 < whole.end < onset:
        survey.assumptions.append(f"The logs end at {format_time(moment(whole.end))}, before the trouble began.")
    survey.patterns = _patterns(index, groups, onset if survey.has_baseline else None, whole)
    survey.releases = find_releases(index, groups)
    survey.error_rate = _error_rate(groups, whole)
    add_quotes(survey)
    return survey


def _patterns(index: LogIndex, groups: list[Group], onset: float | None, whole: Span) -> list[LogPattern]:
    judged = [(group, _novelty(group, onset, whole), _count_before(group, onset)) for group in groups]
    judged.sort(key=lambda item: _rank(*item))
    room, patterns = dict(_MOST_OF_A_NOVELTY), []
    for group, novelty, before in judged:
        if room[novelty] and (novelty != "chronic" or group.template.gravity):
            room[novelty] -= 1
            telling = group.rows[before:] if before < len(group.rows) else group.rows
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
                )
            )
    return patterns


def _count_before(group: Group, onset: float | None) -> int:
    return 0 if onset is None else int(np.searchsorted(group.times, onset))


def _novelty(group: Group, onset: float | None, whole: Span) -> Novelty:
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
    if quiet > time_before / 2 and rise(0, len(group.times), quiet, group.span.end - group.times[0]) >= _NOTABLE:
        return "new"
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
