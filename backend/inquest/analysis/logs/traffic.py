"""Changes in requests, by route and by client, that show without any error line."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inquest.analysis.logs.columns import Times
from inquest.analysis.logs.contrast import concentration
from inquest.analysis.logs.episodes import SIGNIFICANT, Episode, Span, find_episode, rise
from inquest.analysis.logs.groups import positions_by
from inquest.analysis.logs.index import LogIndex, moment
from inquest.domain.logs import Concentration, TrafficShift

_BUSIEST = 100
_LEAST_REQUESTS = 5
_LEAST_FLOOD = 30
_SLOWER_BY_FACTOR = 2
_SLOWER_BY_MS = 20
_BUSIER_BY_FACTOR = 2.5
_SHOWN_OF_A_KIND = 5


@dataclass
class _Requests:
    """Those of one route or one client, in time order."""

    route: str | None
    client: str | None
    table: NDArray[np.void]
    times: Times

    def slow(self, usual: NDArray[Any]) -> NDArray[np.bool_]:
        usual = usual[~np.isnan(usual)]
        if len(usual) < _LEAST_REQUESTS:
            return np.zeros(len(self.times), bool)
        median, high = np.quantile(usual, [0.5, 0.9])
        limit = max(median * _SLOWER_BY_FACTOR, median + _SLOWER_BY_MS, high * 1.2)
        return np.asarray(self.table["duration"] > limit)

    def episode(self, is_bad: NDArray[np.bool_], counted: Episode) -> Episode:
        """In time, from one counted in requests. A stray answer of another status is not its start."""
        bad = np.flatnonzero(is_bad[int(counted.start) : int(counted.end) + 1]) + int(counted.start)
        statuses = self.table["status"][bad]
        first = bad[np.argmax(np.bincount(statuses)[statuses] >= 3)]
        return Episode(self.times[first], self.times[bad[-1]], counted.strength)

    def breakdown(self) -> Episode | None:
        """It used to be served and is now always refused, which even a rarely used route can show beyond chance."""
        is_served = (self.table["status"] > 0) & (self.table["status"] < 400)
        served = int(is_served.sum())
        if not is_served[:served].all() or not (self.table["status"][served:] >= 400).all():
            return None
        odds_against_this_order = math.lgamma(len(is_served) + 1) - math.lgamma(served + 1)
        odds_against_this_order -= math.lgamma(len(is_served) - served + 1)
        if min(served, len(is_served) - served) < 3 or odds_against_this_order < SIGNIFICANT:
            return None
        return Episode(self.times[served], self.times[-1], odds_against_this_order)


class Traffic:
    def __init__(self, index: LogIndex, until: float) -> None:
        self._index, columns = index, index.columns
        times = columns.times[columns.requests["row"]]
        order = np.argsort(times, kind="stable")[: np.count_nonzero(times <= until)]
        self._table, self._times = columns.requests[order], times[order]
        self._span = Span(self._times[0], self._times[-1]) if len(order) else Span(0, 0)

    def episodes(self) -> Iterator[Episode | None]:
        """Of slow answers, of refusals, and of one client's flood."""
        for route in self._by("route"):
            yield route.breakdown()
            early = route.table["duration"][: max(len(route.times) // 5, _LEAST_REQUESTS)]
            for is_bad, has_strays in ((route.slow(early), True), (route.table["status"] >= 400, False)):
                # Counted in requests and not in time, so that busy hours are not taken for bad ones.
                found = find_episode(np.flatnonzero(is_bad).astype(float), Span(0, len(is_bad)), has_strays)
                if found:
                    yield route.episode(is_bad, found)
        for client in self._by("client"):
            found = find_episode(client.times, self._span)
            if found and self._floods(client, found.start, found.end):
                yield found

    def shifts(self, onset: float) -> list[TrafficShift]:
        if not self._span.start < onset:
            return []
        found = [shift for route in self._by("route") for shift in self._route_shifts(route, onset)]
        for client in self._by("client"):
            if self._floods(client, onset, client.times[-1]):
                found.append(self._rate_shift("flood", client, onset))
        found += self._overall_flood(onset)
        found.sort(key=lambda shift: (shift.client is None, -abs(shift.after - shift.before)))
        kinds = ("errors", "slowdown", "flood", "drop")
        return [shift for kind in kinds for shift in [s for s in found if s.kind == kind][:_SHOWN_OF_A_KIND]]

    def _overall_flood(self, onset: float) -> Iterator[TrafficShift]:
        was, now = self._rates(self._times, onset)
        split = int(np.searchsorted(self._times, onset))
        rates = [self._rates(route.times, onset) for route in self._by("route")]
        is_widespread = sum(after >= 2 * before > 0 for before, after in rates) > max(1, len(rates) / 2)
        if now >= _BUSIER_BY_FACTOR * was and split >= _LEAST_FLOOD and is_widespread:
            yield self._rate_shift("flood", _Requests(None, None, self._table, self._times), onset)

    def _by(self, column: str) -> Iterator[_Requests]:
        columns = self._index.columns
        groups = sorted(positions_by(self._table[column]), key=lambda group: -len(group[1]))
        for key, positions in groups[:_BUSIEST]:
            if key:
                route, client = (columns.routes[key], None) if column == "route" else (None, columns.clients[key])
                yield _Requests(route, client, self._table[positions], self._times[positions])

    def _rates(self, times: Times, onset: float) -> tuple[float, float]:
        """Per minute, before and after."""
        before = int(np.searchsorted(times, onset))
        after = len(times) - before
        return 60 * before / max(onset - self._span.start, 1), 60 * after / max(self._span.end - onset, 1)

    def _floods(self, client: _Requests, start: float, end: float) -> bool:
        own, everyone = (int(((times >= start) & (times <= end)).sum()) for times in (client.times, self._times))
        own_before, everyone_before = (int(np.searchsorted(times, start)) for times in (client.times, self._times))
        share, share_before = own / max(everyone, 1), own_before / max(everyone_before, 1)
        rate_before = own_before / max(start - self._span.start, 1)
        has_risen = own / max(end - start, 1) >= 4 * rate_before and share >= min(2 * share_before, 0.6)
        return bool(own >= _LEAST_FLOOD and share >= 0.25 and has_risen and share_before < 0.9)

    def _route_shifts(self, route: _Requests, onset: float) -> Iterator[TrafficShift]:
        split = int(np.searchsorted(route.times, onset))
        later = len(route.times) - split
        statuses, durations = route.table["status"], route.table["duration"]
        for status in np.unique(statuses[split:][statuses[split:] >= 400]).tolist():
            hits = statuses == status
            before, after = int(hits[:split].sum()), int(hits[split:].sum())
            is_first = before == 0 and after >= 3 and (status >= 500 or after >= _LEAST_FLOOD or route.breakdown())
            if is_first or (rise(before, after, split, later) >= SIGNIFICANT and after / later > 2 * before / split):
                shares = {"before": 100 * before / max(split, 1), "after": 100 * after / later}
                shift = self._shift("errors", route, split + hits[split:].argmax(), status=status, unit="%", **shares)
                shift.concentration = self._concentration(route, hits, split)
                yield shift
        slow = route.slow(durations[:split])
        before, after = int(slow[:split].sum()), int(slow[split:].sum())
        if after >= 3 and rise(before, after, split, later) >= SIGNIFICANT / 2:
            for unit, quantile in (("ms median", 0.5), ("ms p95", 0.95)):
                was, now = (float(np.nanquantile(part, quantile)) for part in (durations[:split], durations[split:]))
                if now >= max(was * _SLOWER_BY_FACTOR, was + _SLOWER_BY_MS):
                    first = split + np.argmax(durations[split:] >= now / 2)
                    shift = self._shift("slowdown", route, first, before=was, after=now, unit=unit)
                    shift.concentration = self._concentration(route, slow & (durations >= now / 2), split)
                    yield shift
                    break
        # Timed work that is no request comes in batches, whose start and end mean nothing.
        if statuses.any() or "/" in (route.route or "").partition(" ")[0]:
            yield from self._volume_shifts(route, onset, split)

    def _volume_shifts(self, route: _Requests, onset: float, split: int) -> Iterator[TrafficShift]:
        later = len(route.times) - split
        was, now = self._rates(route.times, onset)
        time_before, time_after = onset - self._span.start, max(self._span.end - onset, 0)
        if now >= 3 * was and later >= _LEAST_FLOOD and later > 0.2 * np.count_nonzero(self._times >= onset):
            yield self._rate_shift("flood", route, onset)
        elif now <= was / 4 and rise(later, split, time_after, time_before) >= 2 * SIGNIFICANT:
            yield self._rate_shift("drop", route, onset)

    def _concentration(self, route: _Requests, is_bad: NDArray[np.bool_], split: int) -> Concentration | None:
        """Against the requests before the onset, so that a route's only upstream or client does not stand out."""
        rows = route.table["row"].astype(np.intp)
        return concentration(self._index, rows[split:][is_bad[split:]], rows[:split])

    def _rate_shift(self, kind: str, requests: _Requests, onset: float) -> TrafficShift:
        before, after = self._rates(requests.times, onset)
        split = min(int(np.searchsorted(requests.times, onset)), len(requests.times) - 1)
        shift = self._shift(kind, requests, split, before=before, after=after, unit="requests/min")
        if requests.client:
            later = requests.table[split:]
            shift.route = self._index.columns.routes[np.bincount(later["route"]).argmax()]
            shift.status = int(np.bincount(later["status"]).argmax()) or None
        elif kind == "flood":
            rows, earlier = requests.table["row"][split:], self._table["row"][self._times < onset]
            shift.concentration = concentration(self._index, rows.astype(np.intp), earlier.astype(np.intp), most=0.6)
        return shift

    def _shift(self, kind: str, requests: _Requests, first: Any, **figures: Any) -> TrafficShift:
        example = self._index.record(int(requests.table["row"][first]))
        where = {"route": requests.route, "client": requests.client, "service": example.service}
        seen = {"first_seen": moment(requests.times[first]), "example": example}
        return TrafficShift.model_validate({"kind": kind} | where | seen | figures)
