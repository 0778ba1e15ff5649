"""The figures of a scope: as a whole, or split by a segment, by day or by hour."""

from inquest.ask.metrics import Metric
from inquest.ask.reading.request import Request
from inquest.ask.scopes import title
from inquest.ask.sheet import identifier
from inquest.ask.words import spoken
from inquest.ask.worksheet import Row, Worksheet
from inquest.domain.ask import Cell, Rank, Scope

MAX_LINES = 31

_METRICS_IN_ALL = 14
_METRICS_A_LINE = 5


def label(key: str, value: Cell) -> str:
    if key == "hour" and isinstance(value, int | float):
        return f"{int(value):02}:00"
    return "(blank)" if value is None else f"week of {value}" if key == "week" and "-" in str(value) else str(value)


def recite(metrics: list[Metric], row: Row) -> str:
    return "; ".join(f"{metric.name} {metric.show(row[metric.alias])}" for metric in metrics)


def whole(request: Request, work: Worksheet, scope: Scope) -> str:
    metrics = request.metrics or request.subject.metrics[:_METRICS_IN_ALL]
    columns = ",\n       ".join(metric.selected for metric in metrics)
    [row] = work.run(title(scope), f"SELECT {columns}\nFROM {request.sheet.name}{request.sheet.where(scope)}")
    return f"{title(scope)}: {recite(metrics, row)}."


def leading_metrics(request: Request) -> list[Metric]:
    return request.metrics or request.subject.metrics[:_METRICS_A_LINE]


def descends(metric: Metric, rank: Rank | None) -> bool:
    return rank == "highest" or (rank in ("best", "worst") and (rank == "worst") == metric.higher_is_worse)


def split(request: Request, work: Worksheet, key: str, rank: Rank | None) -> list[Row]:
    """Segments come worst first, and days and hours in their own order, unless a rank is asked for."""
    sheet, metric = request.sheet, request.headline
    rank = rank or (None if key in sheet.times else "worst" if metric.higher_is_worse else "highest")
    in_time = f"min(isodow({sheet.key('day')}))" if key == "weekday" and key in sheet.times else "1"
    order = f"{identifier(metric.alias)}{' DESC' * descends(metric, rank)}, 1" if rank else in_time
    columns = ",\n       ".join([sheet.selected(key), *(each.selected for each in leading_metrics(request))])
    by_name = {each.name: each.sql for each in request.metrics}
    limits = " AND ".join(f"{by_name[bound.name]} {bound.operator} {bound.value:.15g}" for bound in request.having)
    sql = f"SELECT {columns}\nFROM {sheet.name}{sheet.where(request.scope)}\nGROUP BY 1"
    sql += f"\nHAVING {limits}" * bool(limits) + f"\nORDER BY {order}" + f"\nLIMIT {request.top}" * bool(request.top)
    chart = metric.chart("bar" if rank else "line", key)
    return work.run(f"{metric.name} by {spoken(key)}", sql, chart)


def lines(request: Request, key: str, rows: list[Row], remarks: dict[Cell, str] | None = None) -> list[str]:
    told = [
        f"- {label(key, row[key])}: {recite(leading_metrics(request), row)}.{(remarks or {}).get(row[key], '')}"
        for row in rows[:MAX_LINES]
    ]
    return told + (["The query's rows hold the rest."] if len(rows) > MAX_LINES else [])
