"""Surveys and spans as quotable text, one fact a line."""

from inquest.analysis.telemetry.findings import excerpt, figure, moment
from inquest.domain.telemetry import TelemetrySurvey
from inquest.sources.telemetry.records import Span
from inquest.sources.times import format_time

_SOURCES = 10


def render_survey(survey: TelemetrySurvey) -> str:
    lines = [survey.symptom_quote]
    if survey.onset:
        lines.append(f"The data changes at {format_time(survey.onset)}")
    if survey.service_map and len(survey.service_map.fault_path) > 1:
        lines.append(f"Path from the symptom to the first suspect: {' -> '.join(survey.service_map.fault_path)}")
    for place, ranked in enumerate(survey.ranking, 1):
        lines += [f"Suspect {place}: {ranked.service or 'the system'}, score {ranked.score:.2f}", *ranked.quotes]
    for source in survey.coverage[:_SOURCES]:
        things = "samples" if source.kind == "metrics" else "spans"
        span = f"from {format_time(source.start)} to {format_time(source.end)}"
        lines.append(f"Read {source.source}: {source.records:,} {things} of {len(source.services)} services, {span}")
    if len(survey.coverage) > _SOURCES:
        lines.append(f"Read {len(survey.coverage) - _SOURCES} more sources")
    return "\n".join(lines)


def render_span(span: Span) -> str:
    host = f" on {span.host}" if span.host else ""
    error = f" failed: {excerpt(span.error)}" if span.error else ""
    ids = f"trace {span.trace_id} span {span.span_id} parent {span.parent_id or 'none'}"
    work = f"{span.service}{host} {excerpt(span.operation)} {figure(span.duration_ms)} ms"
    return f"{moment(span.start).isoformat(timespec='milliseconds')} {work}{error} ({ids})"
