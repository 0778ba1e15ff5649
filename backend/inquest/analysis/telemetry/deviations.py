"""Requests that go another way than before: failed spans, work cut short, new errors and skipped steps.

One fault sets off several of these in a trace. The first is the origin and the rest are its echoes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from inquest.analysis.telemetry.calls import SpanTree, end_of
from inquest.analysis.telemetry.findings import CONVINCING, Finding, Period, certainty_of, excerpt
from inquest.analysis.telemetry.logged import log_findings
from inquest.domain.logs import LogRecord
from inquest.sources.telemetry.records import Span

_MIN_BASELINE = 5


def deviation_findings(tree: SpanTree, records: list[LogRecord], period: Period, slow: list[Finding]) -> list[Finding]:
    """`slow` are the findings of slowness, which explain the timeouts that follow them."""
    operations = defaultdict(list)
    for span in tree.spans:
        if span.start <= period.until:
            operations[span.service, span.operation].append(span)
    findings = list(log_findings(tree, records, period))
    short: list[tuple[Finding, str | None]] = []
    for spans in operations.values():
        before = [span for span in spans if span.start < period.since]
        findings += _failures(tree, before, spans[len(before) :])
        short += _cut_short(tree, before, spans[len(before) :])
    findings += [finding for finding, _ in short]
    findings = [finding for finding in findings if finding.strength > 0]
    _discount_echoes(findings, [finding for finding in slow if finding.weight >= CONVINCING])
    return findings + list(
        _bad_answers([(finding, callee) for finding, callee in short if callee and finding.strength])
    )


def _discount_echoes(findings: list[Finding], slow: list[Finding]) -> None:
    first: dict[str, tuple[float, str]] = {}
    for finding in findings + slow:
        for trace, time in finding.traces.items():
            first[trace] = min(first.get(trace, (time, finding.service)), (time, finding.service))
    for finding in findings:
        if origins := Counter(first[trace][1] for trace in finding.traces):
            finding.own = 0.15 + 0.85 * origins.pop(finding.service, 0) / len(finding.traces)
            finding.echo_of = max(origins, key=lambda service: origins[service], default=None)


def _bad_answers(short: list[tuple[Finding, str]]) -> Iterator[Finding]:
    """One caller that gives up after a call may be at fault itself; several that give up on one callee are not."""
    for finding, callee in short:
        is_common = any(callee == same and other.service != finding.service for other, same in short)
        sentence = f"after its answer, in {finding.service}, {finding.sentence}"
        strength = finding.strength * (1.25 if is_common else 0.5)
        yield Finding(callee, "behaviour", "traces", strength, sentence, finding.own)
        if is_common:
            finding.own, finding.echo_of = finding.own * 0.4, callee


def _failures(tree: SpanTree, before: list[Span], after: list[Span]) -> Iterator[Finding]:
    failed = [span for span in after if span.error]
    if not failed:
        return
    earlier = sum(bool(span.error) for span in before)
    # An operation that was never seen before, and fails, is judged as if it had a short clean record.
    certainty = certainty_of(len(failed), len(after), earlier, len(before) or _MIN_BASELINE)
    # Clocks of two hosts can disagree on which span failed first; the tree cannot.
    origins = [span for span in failed if not any(child.error for child in tree.children(span))]
    is_origin = len(origins) - earlier * len(after) / max(1, len(before)) >= len(failed) / 4
    example = (origins if is_origin else failed)[0]
    sentence = (
        f"{example.operation} failed in {len(failed)} of {len(after)} spans, against {earlier} of {len(before)} "
        f"before: {excerpt(example.error or '')} (trace {example.trace_id})"
    )
    finding = Finding(example.service, "errors", "traces", certainty, sentence)
    if not is_origin:
        finding.own = 0.1
        finding.echo_of = next((c.service for c in tree.children(example) if c.service != example.service), None)
    else:
        finding.traces = {span.trace_id: end_of(span) for span in origins}
        if callee := tree.callee(example):
            finding.service, finding.sentence = callee, f"called by {example.service}, {sentence}"
        elif len({span.host for span in origins}) == 1:
            finding.host = example.host
    yield finding


def _cut_short(tree: SpanTree, before: list[Span], after: list[Span]) -> Iterator[tuple[Finding, str | None]]:
    """Each with the service that answered last, whose answer may be why."""
    if len(before) < _MIN_BASELINE:
        return
    counts = sorted(len(tree.children(span)) for span in before)
    usual, seen = counts[len(counts) // 2], Counter(counts)
    shorter = defaultdict(list)
    for span in after:
        if (count := len(tree.children(span))) < usual and not span.error and seen[count] <= len(before) * 0.02:
            shorter[count].append(span)
    for count, spans in shorter.items():
        example = spans[0]
        sentence = (
            f"{example.operation} ended after {count} of its usual {usual} steps in {len(spans)} of {len(after)} "
            f"spans, against {seen[count]} of {len(before)} before (trace {example.trace_id})"
        )
        strength = 0.75 * certainty_of(len(spans), len(after), seen[count], len(before))
        ends = {span.trace_id: end_of(span) for span in spans}
        [(callee, _)] = Counter(map(tree.last_callee, spans)).most_common(1)
        yield Finding(example.service, "behaviour", "traces", strength, sentence, traces=ends), callee
