"""Turns a measure, such as a median, a daily average or a share, into the metric that computes it."""

from dataclasses import replace

from inquest.ask import meanings
from inquest.ask.dataset import Subject
from inquest.ask.metrics import Metric, rate_of, row_count
from inquest.ask.reading.remainder import UnanswerableError
from inquest.ask.scopes import restrictions
from inquest.ask.words import spoken, stems
from inquest.domain.ask import Function, Measure, Scope

_FUNCTIONS = {
    "average": "avg({})",
    "total": "sum({})",
    "median": "median({})",
    "maximum": "max({})",
    "minimum": "min({})",
    "p90": "quantile_cont({}, 0.9)",
    "p95": "quantile_cont({}, 0.95)",
    "p99": "quantile_cont({}, 0.99)",
}


def metric_named(subject: Subject, name: str | None) -> Metric | None:
    return next((metric for metric in [*subject.metrics, row_count(subject.sheet)] if metric.name == name), None)


def derive(measure: Measure, subject: Subject, scope: Scope) -> Metric:
    sheet = subject.sheet
    if measure.function == "distinct" and measure.name in [*sheet.labels, *sheet.times]:
        return Metric(f"distinct {spoken(measure.name)} count", sheet.counted(measure.name), "count(*)")
    metric = metric_named(subject, measure.name)
    if metric is None:
        raise UnanswerableError(f'I find no "{measure.name}" in {sheet.table.name}.')
    if measure.part is not None:
        part = sheet.applicable(measure.part)
        return _part(metric, subject, part) if measure.function else _share(metric, subject, part, scope)
    if measure.per:
        return _ratio(metric, subject, measure.per)
    return _aggregate(metric, subject, measure.function) if measure.function else metric


def _aggregate(metric: Metric, subject: Subject, function: Function) -> Metric:
    sheet = subject.sheet
    if (function == "average" and metric.weight) or (function == "total" and not metric.weight):
        return metric
    if metric.column is None or function not in _FUNCTIONS:
        raise UnanswerableError(f"I have no {function} of {metric.name}; ask for it by day or by a segment.")
    is_summary = metric.unit != "number" or bool(stems(metric.column) & meanings.AVERAGES)
    if function == "total" and is_summary:
        return metric
    column, name = sheet.numbers[metric.column], f"{function} {spoken(metric.column)}"
    name += "" if sheet.lists_events or function == "total" else " of a row"
    weight = None if function == "total" else f"count({column})"
    return replace(metric, name=name, sql=_FUNCTIONS[function].format(column), weight=weight, is_level=False, basis="")


def _ratio(metric: Metric, subject: Subject, per: str) -> Metric:
    sheet, divisor = subject.sheet, metric_named(subject, per)
    if not metric.adds_up or not (divisor.adds_up if divisor else per in [*sheet.labels, *sheet.times]):
        raise UnanswerableError(f"I cannot divide {metric.name} by {spoken(per)}.")
    below, name = divisor.sql if divisor else sheet.counted(per), f"{metric.name} per {spoken(per)}"
    sql = f"({metric.sql}) / nullif({below}, 0)"
    return Metric(name.removesuffix(" count"), sql, below, higher_is_worse=metric.higher_is_worse)


def _part(metric: Metric, subject: Subject, part: Scope) -> Metric:
    condition, which = " AND ".join(subject.sheet.conditions(part).values()) or "true", " / ".join(restrictions(part))
    is_mishap = bool(stems(which) & meanings.MISHAPS) and not which.startswith("not ")
    return Metric(
        f"{which} {metric.name}", f"coalesce({metric.sql} FILTER ({condition}), 0)", higher_is_worse=is_mishap
    )


def _share(metric: Metric, subject: Subject, part: Scope, scope: Scope) -> Metric:
    sheet = subject.sheet
    if not metric.adds_up or (metric.column is None and metric != row_count(sheet)):
        raise UnanswerableError(f"{metric.name} does not add up, so it has no shares.")
    if part == Scope():
        whole = f"(SELECT {metric.sql} FROM {sheet.name}{sheet.where(scope)})"
        return Metric(f"share of {metric.name}", f"{metric.sql} / nullif({whole}, 0)", metric.sql, "fraction")
    above, which = _part(metric, subject, part), " / ".join(restrictions(part))
    is_a_rate = above.higher_is_worse and metric.column is None
    name = rate_of(which.lower()) if is_a_rate else f"{which} share of {metric.name}"
    return Metric(name, f"{above.sql} / nullif({metric.sql}, 0)", metric.sql, "fraction", above.higher_is_worse)
