"""The survey of a run's telemetry: onset, then symptom, then ranking."""

import math
from collections.abc import Callable, Iterable
from itertools import product

from inquest.analysis.telemetry.calls import CallGraph, SpanTree
from inquest.analysis.telemetry.deviations import deviation_findings
from inquest.analysis.telemetry.findings import Period, consumers, moment
from inquest.analysis.telemetry.growth import growths
from inquest.analysis.telemetry.metrics import metric_findings, silences
from inquest.analysis.telemetry.ranking import Candidate, rank, relevant
from inquest.analysis.telemetry.shifts import CLEAR, onset_of, shift_of
from inquest.analysis.telemetry.signals import Signal, signals_of
from inquest.analysis.telemetry.slowness import slowness_findings
from inquest.analysis.telemetry.symptom import judge, read_symptom, request_signals
from inquest.domain.incident import Window
from inquest.domain.logs import LogRecord, Series
from inquest.domain.telemetry import RankedService, ServiceMap, TelemetrySurvey
from inquest.sources.telemetry.records import Telemetry

MAX_RANKED = 10

_QUOTES = 4
_CHART_POINTS = 120


def survey_telemetry(
    telemetry: Telemetry,
    description: str,
    window: Window,
    logs_around: Callable[[Period], list[LogRecord]] = lambda period: [],
) -> TelemetrySurvey:
    tree = SpanTree(telemetry.spans)
    graph = CallGraph(telemetry.topology.calls | tree.calls())
    metrics = signals_of(telemetry.series)
    requests = tree.requests()
    services = {signal.service for signal in metrics} | set(requests)
    symptom = read_symptom(description, services, _entries(graph, services))

    until = window.until.timestamp() if window.until else math.inf
    period = Period(window.since.timestamp(), until) if window.since else None
    traced = [s for name in symptom.services if name in requests for s in request_signals(name, requests[name], period)]
    onset = _onset(filter(symptom.shows_in, metrics + traced), CLEAR, until)
    survey = TelemetrySurvey(
        coverage=telemetry.coverage, assumptions=telemetry.assumptions, service_map=ServiceMap(calls=graph.calls)
    )
    if period is None:
        # Among all the other signals some will move by chance, so one of them must move much further.
        onset = onset or _onset(metrics, 5 * CLEAR, until)
        start = onset or min((growth.worst_at for growth in growths(metrics, Period(0, until))), default=None)
        if start is None:
            survey.symptom_quote = "The symptom cannot be judged: the data shows no onset, and no start was given"
            return survey
        period = Period(start, until)

    # Without a call graph, any other service may be one that the reported one depends on.
    assumed = CallGraph(product(symptom.services, services - {"", *symptom.services}))
    shifts = [shift for signal in metrics if (shift := shift_of(signal, period))]
    findings = metric_findings(shifts, graph if graph.calls else assumed, list(silences(metrics, period)))
    findings += [growth.finding for growth in growths(metrics, period)]
    slow = slowness_findings(tree, period, consumers(findings))
    findings += slow + deviation_findings(tree, logs_around(period), period, slow)
    paths = {end: path for start in symptom.services for end, path in graph.paths_from(start).items()}
    unmapped = {finding.service for finding in findings} - graph.services
    findings = relevant(findings, symptom, paths.keys() | unmapped, requests)
    verdict = judge(symptom, metrics + traced, [f for f in findings if f.service in paths or not graph.calls], period)

    survey.symptom_is_real, survey.symptom_quote = verdict.is_real, " ".join(verdict.line.split())
    survey.chart = _chart(verdict.signal, period) if verdict.signal else None
    if verdict.is_real is not False:
        survey.onset = moment(onset) if onset else None
        survey.ranking = list(map(_ranked, rank(findings, telemetry.topology.placements)[:MAX_RANKED]))
    if survey.ranking:
        survey.service_map = ServiceMap(calls=graph.calls, fault_path=paths.get(survey.ranking[0].service, []))
    return survey


def _entries(graph: CallGraph, measured: set[str]) -> set[str]:
    return {
        service
        for entry in graph.entries()
        for service in ([entry] if entry in measured else graph.nearest(entry, measured))
    }


def _onset(signals: Iterable[Signal], needed: float, until: float) -> float | None:
    """The clearest one, if it is of at least `needed` deviations."""
    onsets = [
        (onset[1] / (2 if signal.is_tail else 1), onset[0])
        for signal in signals
        if signal.kind != "other" and (onset := onset_of(signal)) and onset[0] <= until
    ]
    return max(onsets)[1] if onsets and max(onsets)[0] >= needed else None


def _ranked(candidate: Candidate) -> RankedService:
    first, *others = candidate.findings
    telling = [first, *(finding for finding in others if finding.weight >= first.weight / 4)]
    return RankedService(
        service=candidate.service,
        score=round(candidate.score, 3),
        finding=" ".join(candidate.summary.split()),
        host=candidate.host,
        quotes=[finding.line for finding in telling[:_QUOTES]],
    )


def _chart(signal: Signal, period: Period) -> Series:
    first = max(0, int(signal.times.searchsorted(period.since)) - _CHART_POINTS // 2)
    shown = zip(signal.times[first:][:_CHART_POINTS].tolist(), signal.values[first:].tolist(), strict=False)
    return Series(name=f"{signal.service} {signal.title}".strip(), points=[(moment(t), value) for t, value in shown])
