"""Metrics from long and wide tables and from Prometheus range queries."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inquest.domain.errors import BadInputError
from inquest.sources.telemetry.columns import Columns, open_columns, plain
from inquest.sources.telemetry.documents import is_json, read_documents, shaped_as
from inquest.sources.telemetry.records import HOST_LABELS, SERVICE_LABELS, MetricSeries, series_from_labels

_TIME = ("time", "timestamp", "datetime", "ts", "date", "epoch", "unixtime", "timestamp_ms")
_NAME = ("metric", "metric_name", "name", "kpi", "kpi_name", "measurement", "series")
_VALUE = ("value", "val", "metric_value")
_LABELS = {plain(label): label for label in (*SERVICE_LABELS, *HOST_LABELS, "pod", "instance")} | {"podname": "pod"}
_DIMENSIONS = {*_LABELS, *map(plain, _NAME), "code", "status", "statuscode", "le", "quantile"}
_SELECTOR = re.compile(r"([\w:]*)\s*\{(.*)\}")
# Where the metric's name begins in a heading such as `cart-api_cpu` or `cart.http.latency`.
_METRIC_WORD = re.compile(
    r"(?i)[ _.:/|-]+(?=(container|process|istio|http|grpc|jvm|node|cpu|mem|disk|net|latency|duration|response|error"
    r"|success|availability|request|rps|qps|load|workload|throughput|restart|socket|[45]xx|p\d\d)(?![\w-]*-[a-z]+_))"
)


def read_metrics(path: Path, zone: str | None = None) -> tuple[list[MetricSeries], list[str]]:
    """The file's series, and what was assumed to read them."""
    if is_json(path):
        documents = read_documents(path)
        with shaped_as(path, "a Prometheus range query's answer, CSV or Parquet"):
            name = path.name.split(".")[0]
            return [series for document in documents for series in prometheus_series(document, name)], []
    with open_columns(path, zone, keep_text=lambda heading: plain(heading) in _DIMENSIONS) as columns:
        return list(_table_series(columns)), columns.table.notes


def prometheus_series(answer: Any, name: str = "") -> list[MetricSeries]:
    """The series in an answer of `/api/v1/query_range`, in its `data`, or in one of its results."""
    if answer.get("status") == "error":
        raise ValueError(f"Prometheus answered: {answer.get('error')}")
    results = [answer] if "metric" in answer else answer.get("data", answer)["result"]
    return [
        series_from_labels(
            {key: str(value) for key, value in result["metric"].items()},
            [_point(*point) for point in (result["values"] if "values" in result else [result["value"]])],
            name,
        )
        for result in results
    ]


def _point(time: Any, value: Any) -> tuple[float, float]:
    if not 0 <= float(time) < 1e11:
        raise ValueError(f"{time} is not a time in seconds")
    return float(time), float("nan" if value is None else value)


def _table_series(columns: Columns) -> Iterator[MetricSeries]:
    time, time_columns = _time(columns)
    name, value = columns.find(_NAME), columns.find(_VALUE)
    others = [c for c in columns.table.columns if c not in time_columns and not columns.is_time(c)]
    if value:
        measures = [value]
    else:
        measures = [c for c in others if columns.is_number(c) or c in columns.table.unread or columns.quantity(c)]
        measures = [c for c in measures if plain(c) not in _DIMENSIONS and not re.fullmatch(r"column_\d+", c)]
    if not measures and columns.table.rows:
        raise BadInputError(f"{columns.path} has no column of numbers; give time, service, metric and value.")
    labels = _label_columns(columns, [c for c in others if c not in measures])
    rows = columns.select(
        f"[{', '.join(map(columns.text, labels))}]",
        f"list({time})",
        *(f"list({columns.number(measure)})" for measure in measures),
        rest=f"WHERE {time} IS NOT NULL GROUP BY 1 ORDER BY 1",
    )
    for cells, times, *values in rows:
        row = {_LABELS.get(plain(column), column): cell for column, cell in zip(labels, cells, strict=True) if cell}
        named = row.pop(name, "") if name else ""
        for measure, numbers in zip(measures, values, strict=True):
            heading = (named or columns.path.name.split(".")[0]) if value else f"{named} {measure}".strip()
            points = [(t, number) for t, number in zip(times, numbers, strict=True) if number is not None]
            is_attributed = bool(value) or not row.keys().isdisjoint(_LABELS.values())
            yield series_from_labels(row | _heading_labels(heading, is_attributed), points, columns.path.stem)


def _time(columns: Columns) -> tuple[str, list[str]]:
    """SQL for a row's time, and the columns that it takes."""
    dated = next(filter(columns.is_time, columns.table.columns), None)
    time = columns.find(_TIME) or dated or columns.require(_TIME)
    if dated and time != dated and not columns.is_number(time) and not columns.is_time(time):
        joined = f"TRY_CAST({columns.text(dated)} || ' ' || {columns.text(time)} AS TIMESTAMPTZ)"
        return f"epoch({joined})", [dated, time]
    return columns.seconds(time), [time, *filter(None, (columns.find([name]) for name in _TIME))]


def _label_columns(columns: Columns, candidates: list[str]) -> list[str]:
    """Those that tell series apart. One that differs on most rows, such as a row id or a remark, would shatter them."""
    labels = []
    for column in candidates:
        if plain(column) in _DIMENSIONS:
            labels.append(column)
        elif not columns.is_number(column):
            [(distinct, blanks)] = columns.select(
                f"count(DISTINCT {columns.text(column)})", f"count(*) FILTER ({columns.text(column)} = '')"
            )
            if distinct * 2 <= columns.table.rows and blanks * 2 <= columns.table.rows:
                labels.append(column)
    return labels


def _heading_labels(heading: str, is_attributed: bool) -> dict[str, str]:
    if selector := _SELECTOR.fullmatch(heading):
        labels = dict(re.findall(r'(\w+)\s*=\s*"([^"]*)"', selector[2]))
        return labels | ({"__name__": selector[1]} if selector[1] else {})
    if not is_attributed and not _METRIC_WORD.match(f"_{heading}"):
        boundary = _METRIC_WORD.search(heading) or re.search(r"[.:/|]+| - ", heading)
        if boundary and boundary.start():
            return {"service": heading[: boundary.start()], "__name__": heading[boundary.end() :]}
    return {"__name__": heading}
