"""The call graph between services, and the tree of spans within each trace."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable

from inquest.sources.telemetry.records import Span

_MAX_SIBLINGS = 20
_MAX_DEPTH = 50


class CallGraph:
    def __init__(self, calls: Iterable[tuple[str, str]]) -> None:
        self.calls = sorted({(caller, callee) for caller, callee in calls if caller != callee})
        self.services = {service for call in self.calls for service in call}
        self._callees: defaultdict[str, list[str]] = defaultdict(list)
        for caller, callee in self.calls:
            self._callees[caller].append(callee)

    def entries(self) -> set[str]:
        """Those that call and are never called."""
        return {caller for caller, _ in self.calls} - {callee for _, callee in self.calls}

    def paths_from(self, start: str, stop_at: Collection[str] = ()) -> dict[str, list[str]]:
        """The shortest path to each service that `start` depends on, itself included."""
        paths = {start: [start]}
        waiting = deque([start])
        while waiting:
            caller = waiting.popleft()
            for callee in self._callees.get(caller, ()):
                if callee not in paths:
                    paths[callee] = [*paths[caller], callee]
                    if callee not in stop_at:
                        waiting.append(callee)
        return paths

    def nearest(self, service: str, among: Collection[str]) -> list[str]:
        """Its callees, looking through those that are not `among` the given ones."""
        return [found for found in self.paths_from(service, among) if found in among and found != service]


class SpanTree:
    def __init__(self, spans: list[Span]) -> None:
        self.spans = sorted(spans, key=lambda span: span.start)
        self._by_id = {(span.trace_id, span.span_id): span for span in self.spans}
        self._children: defaultdict[tuple[str, str], list[Span]] = defaultdict(list)
        for span in self.spans:
            if span.parent_id and span.parent_id != span.span_id:
                self._children[span.trace_id, span.parent_id].append(span)

    def parent(self, span: Span) -> Span | None:
        return self._by_id.get((span.trace_id, span.parent_id or ""))

    def children(self, span: Span) -> list[Span]:
        """In the order in which they began."""
        return self._children.get((span.trace_id, span.span_id), [])

    def callee(self, span: Span) -> str | None:
        """The other service, if this span is the caller's side of one call."""
        children = self.children(span)
        if not children:
            return span.peer
        return children[0].service if len(children) == 1 and children[0].service != span.service else None

    def last_callee(self, span: Span) -> str | None:
        """The service that this one called last before the span ended, if it did nothing after that."""
        last = span
        for _ in range(_MAX_DEPTH):
            if last.service != span.service:
                return last.service
            if not self.children(last):
                break
            last = self.children(last)[-1]
        return None

    def calls(self) -> set[tuple[str, str]]:
        traced = {(span.service, child.service) for span in self.spans for child in self.children(span)}
        return traced | {(span.service, span.peer) for span in self.spans if span.peer and not self.children(span)}

    def requests(self) -> dict[str, list[Span]]:
        """For each service, the spans with which it begins to serve a request."""
        served = defaultdict(list)
        for span in self.spans:
            parent = self.parent(span)
            if span.parent_id is None or (parent and parent.service != span.service):
                served[span.service].append(span)
        return dict(served)

    def own_time(self, span: Span) -> float:
        """Milliseconds in which no child ran. Only the children's clocks are compared, so skew does not matter."""
        waited, reached = 0.0, 0.0
        for child in self.children(span) or self._overlapped(span):
            end = end_of(child)
            waited += max(0.0, end - max(child.start, reached))
            reached = max(reached, end)
        return max(0.0, span.duration_ms - waited * 1000)

    def _overlapped(self, span: Span) -> list[Span]:
        """Asynchronous frameworks record a call beside the span that waits for it, not beneath it."""
        siblings = self._children.get((span.trace_id, span.parent_id or ""), [])
        if span.peer or len(siblings) > _MAX_SIBLINGS:
            return []
        return [other for other in siblings if self.children(other) and span.start <= other.start < end_of(span)]


def end_of(span: Span) -> float:
    return span.start + span.duration_ms / 1000
