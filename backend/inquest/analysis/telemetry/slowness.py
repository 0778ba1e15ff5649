"""Where in the traces the extra time goes: into a service's own work, or onto the way between two services."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from statistics import median

from inquest.analysis.telemetry.calls import SpanTree
from inquest.analysis.telemetry.findings import Finding, Period, figure, ramp, surprise
from inquest.sources.telemetry.records import Span

_MIN_BASELINE = 3
_NOTICEABLE_MS = 2.0


@dataclass
class Slowdown:
    before: float
    """The usual milliseconds."""
    after: float
    """Those of the slow spans."""
    slow: int
    spans: int
    certainty: float
    example: Span | None
    traces: dict[str, float]

    @property
    def extra(self) -> float:
        """Milliseconds lost in all."""
        return max(0.0, self.after - self.before) * self.slow * self.certainty

    @property
    def strength(self) -> float:
        factor = (self.after + _NOTICEABLE_MS) / (self.before + _NOTICEABLE_MS)
        return self.certainty * ramp(math.log(factor), 0, math.log(10))

    @property
    def figures(self) -> str:
        trace = f" (trace {self.example.trace_id})" if self.example else ""
        return f"from {figure(self.before)} ms to {figure(self.after)} ms in {self.slow} of {self.spans} spans{trace}"


def slowdown_of(timed: Iterable[tuple[Span, float]], period: Period) -> Slowdown | None:
    """None unless there are spans from both before and during the period."""
    before, after = [], []
    for span, milliseconds in timed:
        if span.start < period.since:
            before.append(milliseconds)
        elif span.start <= period.until:
            after.append((span, milliseconds))
    if len(before) < _MIN_BASELINE or not after:
        return None
    # People notice trouble late. When the baseline ends far slower than it began, its end is part of the trouble.
    early, late = before[: len(before) // 3], before[-(len(before) // 3) :]
    if len(early) >= _MIN_BASELINE and median(late) > 5 * _limit(early):
        before = early
    usual, limit = median(before), _limit(before)
    slow = sorted((pair for pair in after if pair[1] > limit), key=lambda pair: pair[1])
    if not slow:
        return Slowdown(usual, usual, 0, len(after), 0.0, None, {})
    usual_share = (sum(milliseconds > limit for milliseconds in before) + 1) / (len(before) + 2)
    # Spans of one trace are slow together, so they count as one observation.
    independent = len({span.trace_id for span, _ in after}) / len(after)
    certainty = ramp(surprise(len(slow), len(after), usual_share) * independent, 3, 12)
    example, typical = slow[len(slow) // 2]
    return Slowdown(
        usual, typical, len(slow), len(after), certainty, example, {span.trace_id: span.start for span, _ in slow}
    )


def _limit(usual: list[float]) -> float:
    """Beyond it, a span is slow."""
    return max(sorted(usual)[len(usual) * 9 // 10] * 1.2, median(usual) * 1.5) + _NOTICEABLE_MS


def slowness_findings(tree: SpanTree, period: Period, strained: Collection[str]) -> list[Finding]:
    """`strained` are the services that are short of a resource."""
    work: defaultdict[tuple[str, str | None, str], list[tuple[Span, float]]] = defaultdict(list)
    transit: defaultdict[tuple[str, str], list[tuple[Span, float]]] = defaultdict(list)
    for span in tree.spans:
        timed = (span, tree.own_time(span))
        callee = tree.callee(span)
        if callee is None:
            work[span.service, span.host, span.operation].append(timed)
        elif not tree.children(span):
            work[callee, None, span.operation].append(timed)
        else:
            transit[span.service, callee].append(timed)
    operations = {key: found for key, timed in work.items() if (found := slowdown_of(timed, period))}
    edges = {key: found for key, timed in transit.items() if (found := slowdown_of(timed, period))}
    weighed = [*_in_services(operations), *_on_edges(edges, strained)]
    most = max((extra for _, extra in weighed), default=0.0)
    for finding, extra in weighed:
        finding.strength *= (extra / most) ** 0.25
    return [finding for finding, _ in weighed]


def _in_services(operations: dict[tuple[str, str | None, str], Slowdown]) -> Iterator[tuple[Finding, float]]:
    for (service, host, operation), slowdown in operations.items():
        if slowdown.extra:
            caller = slowdown.example.service if slowdown.example else service
            time = "its own time in" if caller == service else f"the time for which {caller} waits for it in"
            sentence = f"{time} {operation} rose {slowdown.figures}"
            yield Finding(service, "latency", "traces", 0.9 * slowdown.strength, sentence, host=host), slowdown.extra


def _on_edges(edges: dict[tuple[str, str], Slowdown], strained: Collection[str]) -> Iterator[tuple[Finding, float]]:
    """A slow link belongs to the end that is short of a resource, or whose other links are slow too."""
    links = defaultdict(list)
    for edge, slowdown in edges.items():
        for service in edge:
            links[service].append(slowdown.strength)
    for (caller, callee), slowdown in edges.items():
        if not slowdown.extra or not slowdown.strength:
            continue
        # Each end starts with a doubt of its own; with no other link to go by, the callee is likelier.
        suspicion = {
            end: (sum(min(1, other / slowdown.strength) for other in links[end]) - 1 + doubt) / len(links[end])
            + (end in strained)
            for end, doubt in ((caller, 0.3), (callee, 0.6))
        }
        for end, other in ((caller, callee), (callee, caller)):
            sentence = f"the time in transit from {caller} to {callee} rose {slowdown.figures}"
            own = (suspicion[end] / max(suspicion.values())) ** 2 * (1 if suspicion[end] > suspicion[other] else 0.5)
            yield (
                Finding(
                    end, "latency", "traces", 0.9 * slowdown.strength, sentence, own, other, traces=slowdown.traces
                ),
                slowdown.extra,
            )
