"""The figures of a scope: as a whole, or split by a segment, by day or by hour."""

from inquest.ask.metrics import Metric, show
from inquest.ask.reading.days import describe
from inquest.ask.reading.hours import describe_hours
from inquest.ask.reading.request import Request
from inquest.ask.sheet import identifier
from inquest.ask.words import spoken
from inquest.ask.worksheet import Row, Worksheet
from inquest.domain.ask import Cell, Chart, Rank, Scope

MAX_LINES = 31

_METRICS_IN_ALL = 14
_METRICS_A_LINE = 5


def title(scope: Scope) -> str:
    names = [
        f"{spoken(column)} {', '.join(values)}" if values[0].isdigit() or len(values[0]) < 3 else ", ".join(values)
        for column, values in scope.values.items()
        if len(values) <= 6
    ]
    names += [f"{len(values)} values of {spoken(column)}" for column, values in scope.values.items() if len(values) > 6]
    when = [describe(scope.period) if scope.period else "", describe_hours(scope.hours) if scope.hours else ""]
    return " ".join(filter(None, [" / ".join(names) or "All data", *when]))


def label(key: str, value: Cell) -> str:
    return f"{int(value):02}:00" if key == "hour" and isinstance(value, int | float) else str(value or show(value))


def recite(metrics: list[Metric], row: Row) -> str:
    return "; ".join(f"{metric.name} {metric.show(row[metric.alias])}" for metric in metrics)


def whole(request: Request, work: Worksheet, scope: Scope) -> str:
    metrics = request.metrics or request.subject.metrics[:_METRICS_IN_ALL]
    columns = ",\n       ".join(metric.selected for metric in metrics)
    [row] = work.run(title(scope), f"SELECT {columns}\nFROM {request.sheet.name}{request.sheet.where(scope)}")
    return f"{title(scope)}: {recite(metrics, row)}."


def leading_metrics(request: Request) -> list[Metric]:
    return request.metrics or request.subject.metrics[:_METRICS_A_LINE]


def split(request: Request, work: Worksheet, key: str, rank: Rank | None) -> list[Row]:
    """Segments come worst first, and days and hours in their own order, unless a rank is asked for."""
    sheet, metric = request.sheet, request.headline
    rank = rank or (None if key in sheet.axes else "worst" if metric.higher_is_worse else "highest")
    descends = rank == "highest" or (rank in ("best", "worst") and (rank == "worst") == metric.higher_is_worse)
    order = f"{identifier(metric.alias)}{' DESC' * descends}, 1" if rank else "1"
    columns = ",\n       ".join([sheet.selected(key), *(each.selected for each in leading_metrics(request))])
    sql = f"SELECT {columns}\nFROM {sheet.name}{sheet.where(request.scope)}\nGROUP BY 1\nORDER BY {order}"
    chart = Chart(kind="bar" if rank else "line", x=key, y=metric.alias)
    return work.run(f"{metric.name} by {spoken(key)}", sql, chart)


def lines(request: Request, key: str, rows: list[Row], remarks: dict[Cell, str] | None = None) -> list[str]:
    told = [
        f"- {label(key, row[key])}: {recite(leading_metrics(request), row)}.{(remarks or {}).get(row[key], '')}"
        for row in rows[:MAX_LINES]
    ]
    return told + (["The query's rows hold the rest."] if len(rows) > MAX_LINES else [])


def finer_segment(request: Request) -> str | None:
    """The next level below what was asked about, as towns are below a country."""
    sheet, chosen = request.sheet, request.scope.values
    finer = [
        column
        for column in sheet.segments
        if column not in chosen
        and any(sheet.is_within(column, outer) for outer in chosen)
        and len(sheet.distinct(column, request.scope)) > 1
    ]
    return min(finer, key=lambda column: len(sheet.segments[column]), default=None)
