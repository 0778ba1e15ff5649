"""Writes a survey and records as quotable text, one fact a line."""

from pathlib import PurePath

from inquest.domain.logs import Concentration, LogPattern, LogRecord, LogSurvey, Precursor, Release, TrafficShift
from inquest.domain.masking import mask
from inquest.domain.text import clipped
from inquest.sources.times import format_time

_MAX_TEXT = 220
_MAX_RECORD = 4000
_DOMINANT_SHARE = 0.5
_DOMINANT_SHOWN = 3
_LEAST_FOR_SHARES = 5


def add_quotes(survey: LogSurvey) -> None:
    for pattern in survey.patterns:
        pattern.quote = _pattern_line(pattern, survey.has_baseline)
    for shift in survey.traffic:
        shift.quote = _traffic_line(shift)
    for precursor in survey.precursors:
        precursor.quote = _precursor_line(precursor)
    for climb in survey.climbs:
        climb.quote = _short(f"climbing{f' in {climb.owner}' if climb.owner else ''}: {climb.what}")
    for release in survey.releases:
        release.quote = _release_line(release)


def render_survey(survey: LogSurvey) -> str:
    lines = [
        f"{source.source}: {source.records:,} records from {format_time(source.start)} to {format_time(source.end)}"
        + (f", services {_short(', '.join(source.services))}" if source.services else "")
        for source in survey.coverage[:20]
    ]
    if len(survey.coverage) > len(lines):
        lines.append(f"and {len(survey.coverage) - len(lines):,} more sources")
    lines += survey.assumptions[:10]
    if survey.onset is None:
        lines.append("No onset: nothing in the logs starts or surges, so no pattern can be called new.")
    else:
        baseline = "" if survey.has_baseline else " The logs hold nothing earlier, so no pattern can be called new."
        lines.append(f"Onset: {format_time(survey.onset)}.{baseline}")
    lines += [finding.quote for finding in survey.patterns] or ["No warning, error or changed pattern."]
    lines += [shift.quote for shift in survey.traffic] + [precursor.quote for precursor in survey.precursors]
    lines += [climb.quote for climb in survey.climbs] + [release.quote for release in survey.releases]
    return "\n".join(lines)


def render_record(record: LogRecord) -> str:
    # Masking comes first, as a cut could leave half a secret that is no longer recognised.
    text = mask(record.raw or record.message)
    if len(text) > _MAX_RECORD:
        half = _MAX_RECORD // 2
        text = f"{text[:half]} [{len(text) - _MAX_RECORD:,} characters left out] {text[-half:]}"
    return f"{record.source}:{record.line}: {text}"


def _short(text: str) -> str:
    line = " ".join(mask(text[: 10 * _MAX_TEXT]).split())
    return clipped(line, _MAX_TEXT)


def _pattern_line(pattern: LogPattern, has_baseline: bool) -> str:
    example = pattern.example
    kind = " ".join(filter(None, (pattern.novelty if has_baseline else "", pattern.level or "message")))
    counts = (
        f"{pattern.before:,} before the onset, {pattern.after:,} after" if has_baseline else f"{pattern.after:,} in all"
    )
    said = f"{example.stack.error_type}: {example.stack.message}" if example.stack else example.message
    parts = [
        f"{kind}{f' in {_short(pattern.service)}' if pattern.service else ''}: {_short(pattern.template)}",
        f"{counts}, first at {format_time(pattern.first_seen)}",
        f"{PurePath(example.source).name}:{example.line}" + ("" if said == pattern.template else f" {_short(said)}"),
    ]
    total = pattern.after or pattern.before
    dominant: dict[str, str] = {}
    for name, values in pattern.values.items():
        value, count = next(iter(values.items()))
        if (
            total >= _LEAST_FOR_SHARES
            and count / total >= _DOMINANT_SHARE
            and value not in pattern.template + (said if count >= total else "")
        ):
            dominant.setdefault(value, f"{name} {value} ({min(count / total, 1):.0%})")
    if dominant:
        parts.append(f"mostly {_short(', '.join(list(dominant.values())[:_DOMINANT_SHOWN]))}")
    return " | ".join(parts) + _concentration_part(pattern.concentration)


def _traffic_line(shift: TrafficShift) -> str:
    subject = f"from {shift.client}, mostly to {shift.route}" if shift.client else f"on {shift.route or 'all routes'}"
    status = f" (status {shift.status})" if shift.status else ""
    unit = "% of requests" if shift.unit == "%" else f" {shift.unit}"
    figures = f"{shift.before:,.1f}{unit} before the onset, {shift.after:,.1f}{unit} after"
    first = "" if shift.kind == "drop" else f", first at {format_time(shift.first_seen)}"
    return f"{shift.kind} {_short(subject)}{status}: {figures}{first}{_concentration_part(shift.concentration)}"


def _concentration_part(found: Concentration | None) -> str:
    if found is None:
        return ""
    return (
        f" | {found.share:.0%} have {_short(f'{found.field} {found.value}')}, against {found.usual_share:.0%} usually"
    )


def _precursor_line(precursor: Precursor) -> str:
    example = precursor.example
    where = f"first at {format_time(example.time)} | {PurePath(example.source).name}:{example.line}"
    if precursor.kind == "job":
        return f"heavy job: {_short(precursor.what)} | {where}"
    sender = f" from {_short(precursor.sender)}" if precursor.sender else ""
    return (
        f"outsized{sender}: {_short(precursor.what)} | {precursor.count:,} records, {where} {_short(example.message)}"
    )


def _release_line(release: Release) -> str:
    name = _short(f"{release.name} of {release.service}" if release.service else release.name)
    return f"release {name}: named from {format_time(release.first_seen)} to {format_time(release.last_seen)}"
