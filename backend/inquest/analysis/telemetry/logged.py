"""What each service's log says about its requests: errors that are new, and steps that no longer happen."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from inquest.analysis.telemetry.calls import SpanTree, end_of
from inquest.analysis.telemetry.findings import Finding, Period, certainty_of, excerpt, ramp
from inquest.domain.logs import LogRecord
from inquest.sources.telemetry.records import Span

_MIN_BASELINE = 5
_DISTINCT_OPENING = 24
_LEVEL_STRENGTH = {"warning": 0.4, "error": 0.9, "critical": 0.9}

Logged = tuple[float, LogRecord]


@dataclass
class _Request:
    """One service's part in one trace."""

    start: float = math.inf
    steps: dict[str, float] = field(default_factory=dict)
    """The operations that it served and the templates that it logged, each with the time by which it had moved on."""
    lines: list[Logged] = field(default_factory=list)


def log_findings(tree: SpanTree, records: list[LogRecord], period: Period) -> Iterator[Finding]:
    services = defaultdict(list)
    for record in records:
        if record.service and record.time:
            services[record.service].append((record.time.timestamp(), record))
    served, known = tree.requests(), set(map(_trace, records))
    for service, logged in services.items():
        yield from _new_errors(service, logged, period)
        spans = [span for span in served.get(service, []) if span.trace_id in known]
        yield from _skipped_steps(service, _requests(_by_statement(logged), spans), period)


def _by_statement(logged: list[Logged]) -> list[Logged]:
    """One statement that prints lists of varying length gives many templates, which all open with the same words."""
    openings: dict[str, str] = {}
    for _, record in logged:
        if record.template not in openings:
            opening = " ".join(record.message.split()[:3])
            openings[record.template] = opening if len(opening) >= _DISTINCT_OPENING else record.template
    return [(time, replace(record, template=openings[record.template])) for time, record in logged]


def _requests(logged: list[Logged], spans: list[Span]) -> dict[str, _Request]:
    requests: defaultdict[str, _Request] = defaultdict(_Request)
    for time, record in logged:
        if trace := _trace(record):
            requests[trace].lines.append((time, record))
    for request in requests.values():
        request.start = request.lines[0][0]
        for (_, record), (moved_on, _) in zip(request.lines, [*request.lines[1:], request.lines[-1]], strict=True):
            request.steps.setdefault(record.template, moved_on)
    for span in spans:
        # Only a request that the log covers can be said to lack a line.
        if logged[0][0] <= end_of(span) and span.start <= logged[-1][0]:
            request = requests[span.trace_id]
            request.start = min(request.start, span.start)
            request.steps.setdefault(span.operation, end_of(span))
    return requests


def _new_errors(service: str, logged: list[Logged], period: Period) -> Iterator[Finding]:
    lines_before = sum(time < period.since for time, _ in logged)
    if not lines_before:
        return
    patterns = defaultdict(list)
    for time, record in logged:
        if record.level in _LEVEL_STRENGTH:
            patterns[record.template, record.level].append((time, record))
    for (_, level), occurrences in patterns.items():
        after = [(time, record) for time, record in occurrences if time >= period.since]
        earlier = len(occurrences) - len(after)
        if not after:
            continue
        certainty = certainty_of(len(after), len(logged) - lines_before, earlier, lines_before)
        certainty = 0.6 * certainty if earlier else max(certainty, ramp(len(after), 1, 7))
        sentence = f"it logged {len(after)} times, against {earlier} before: {excerpt(after[0][1].message)}"
        traces = {trace: time for time, record in reversed(after) if (trace := _trace(record))}
        yield Finding(service, "errors", "logs", _LEVEL_STRENGTH[level] * certainty, sentence, traces=traces)


def _skipped_steps(service: str, requests: dict[str, _Request], period: Period) -> Iterator[Finding]:
    """A line that used to come with some step of a request, and that is gone although the step still happens."""
    before = [request for request in requests.values() if request.start < period.since]
    after = {trace: request for trace, request in requests.items() if request.start >= period.since}
    reached_before = Counter(step for request in before for step in request.steps)
    reached_after = Counter(step for request in after.values() for step in request.steps)
    examples = {record.template: record for request in before for _, record in request.lines}
    for template, example in examples.items():
        logged, remaining = reached_before[template], reached_after[template]
        if (
            example.level in _LEVEL_STRENGTH
            or logged < _MIN_BASELINE
            or remaining / max(1, len(after)) > 0.35 * logged / len(before)
        ):
            continue
        together = Counter(step for request in before if template in request.steps for step in request.steps)
        findings = []
        for step in (step for step, count in together.items() if count >= 0.9 * logged and reached_after[step]):
            skipped = {t: r.steps[step] for t, r in after.items() if step in r.steps and template not in r.steps}
            usual, reached = reached_before[step], reached_after[step]
            strength = 0.8 * certainty_of(len(skipped), reached, usual - together[step], usual)
            sentence = (
                f"{len(skipped)} of {reached} requests skipped a step that {together[step]} of {usual} "
                f"logged before: {excerpt(example.message)}"
            )
            findings.append(Finding(service, "behaviour", "logs", strength, sentence, traces=skipped))
        if findings:
            # Of equally telling steps the latest counts, since whatever went wrong until then may be the reason.
            yield max(findings, key=lambda found: (round(found.strength, 1), max(found.traces.values(), default=0)))


def _trace(record: LogRecord) -> str:
    return str(record.fields.get("trace_id") or "")
