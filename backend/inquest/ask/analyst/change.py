"""How a metric differs from its baseline, and which segments account for that."""

import math
import re
from datetime import date, timedelta
from itertools import accumulate

from sqlglot import exp, parse_one

from inquest.ask.analyst.figures import MAX_LINES, label
from inquest.ask.metrics import Metric, show
from inquest.ask.reading.days import describe, length, months_of, whole_months
from inquest.ask.reading.request import Request
from inquest.ask.sheet import identifier, literal
from inquest.ask.words import spoken
from inquest.ask.worksheet import Row, Worksheet
from inquest.domain.ask import Cell, Chart, Period, Scope

_BASELINE_DAYS = 7
_DAYS_SEARCHED = 400
_DEPTH = 3
_NO_PARTS = re.compile(r"(?i)^(max|min|median|quantile_cont)\(|count\(DISTINCT")
"""The change in such a metric is no sum of its segments' changes."""
_NOTABLE_PERCENT = 5
_LEAST_EXCESS = 15
"""By how many points a segment's share of the change must pass its share of the whole, for it to stand out."""


def baseline_for(request: Request) -> Period | None:
    """The week before a day, or as long a period before a longer one; or the days after, at the start of the data."""
    period, covered = request.scope.period, request.sheet.days
    if request.baseline or not period or not covered:
        return request.baseline
    if (months := whole_months(period)) and period.first > covered.first:
        return months_of(period.first, months, -months)
    days = max(_BASELINE_DAYS, length(period))
    if period.first > covered.first:
        return Period(first=max(covered.first, period.first - timedelta(days)), last=period.first - timedelta(1))
    if period.last < covered.last:
        return Period(first=period.last + timedelta(1), last=min(covered.last, period.last + timedelta(days)))
    return None


def most_unusual_days(request: Request, work: Worksheet) -> Period | None:
    """The run of days whose mean is furthest from all the others', in the direction that was asked about."""
    sheet, metric = request.sheet, request.headline
    sql = f"SELECT {sheet.selected('day')}, {metric.selected}\nFROM {sheet.name}{sheet.where(request.scope)}\n"
    rows = work.run(f"{metric.name} by day", f"{sql}GROUP BY 1\nORDER BY 1", metric.chart("line", "day"))
    series = [(str(row["day"]), _number(row[metric.alias])) for row in rows if row["day"]][-_DAYS_SEARCHED:]
    sums, count = [0.0, *accumulate(value for _, value in series)], len(series)
    direction = request.direction or (1 if metric.higher_is_worse else -1)

    def contrast(run: tuple[int, int]) -> float:
        inside, size = sums[run[1]] - sums[run[0]], run[1] - run[0]
        apart = (inside / size - (sums[-1] - inside) / (count - size)) * math.sqrt(size * (count - size))
        return abs(apart) if request.asks_since_when and not request.direction else direction * apart

    runs = [(start, end) for start in range(1, count) for end in range(start + 1, count + 1)]
    if not runs:
        return None
    start, end = max(runs, key=contrast)
    first, last = (date.fromisoformat(series[at][0]) for at in (start, end - 1))
    return Period(first=first, last=months_of(last).last if sheet.grain == "month" else last)


class Comparison:
    """Where the periods differ in length, what adds up is compared by the day."""

    def __init__(self, request: Request, work: Worksheet, baseline: Period) -> None:
        self.request, self.work, self.sheet, self.baseline = request, work, request.sheet, baseline
        self.period = request.scope.period or baseline
        self.dates = {str(each): self._dates(each) for each in (self.period, baseline)}
        self.differ_in_length = len(set(self.dates.values())) > 1

    def _dates(self, period: Period) -> int:
        """How many the table has in the period. A segment that had nothing on one of them had zero."""
        scope = Scope(period=period, weekdays=self.request.scope.weekdays)
        return int(self.sheet.measure(self.sheet.counted("day"), scope)[0] or 1)

    def explain(self, with_other_metrics: bool) -> list[str]:
        metric = self.request.headline
        others = [each for each in self.request.subject.metrics[:20] if each.alias != metric.alias]
        rows = self._overall([metric, *(others if with_other_metrics else self.request.metrics[1:])])
        if not self.sheet.measure("count(*)", Scope(period=self.baseline))[0] or rows[0]["baseline"] is None:
            return [f"There is nothing {describe(self.baseline)} to compare with."]
        told = [f"Against the baseline {describe(self.baseline)}: {self._movement(metric, rows[0])}."]
        change = _number(rows[0]["change"])
        if change * self.request.direction < 0 and self.request.metrics:
            told.append(f"So it did not {'rise' if self.request.direction > 0 else 'fall'}.")
        if change and 0 < abs(_number(rows[0]["change_pct"])) < _NOTABLE_PERCENT:
            told.append("That is a small change, and may be chance.")
        if change and self._keys(self.request.scope) and not _NO_PARTS.search(metric.sql):
            told += self._drill(self.request.scope, _DEPTH) or ["No segment stands out: the change is spread evenly."]
        by_name = {each.name: each for each in [*others, *self.request.metrics]}
        moved = [
            row for row in rows[1:] if abs(_number(row["change_pct"])) >= _NOTABLE_PERCENT or not with_other_metrics
        ]
        moved.sort(key=lambda row: -abs(_number(row["change_pct"])))
        if moved:
            told.append(
                f"Beside it: {'; '.join(self._movement(by_name[str(row['metric'])], row) for row in moved[:6])}."
            )
        return told

    def _movement(self, metric: Metric, row: Row) -> str:
        a_day = f" a {self.sheet.grain}" if metric.adds_up and self.differ_in_length else ""
        percent = _number(row.get("change_pct"))
        relative = (
            f" ({'up' if percent > 0 else 'down'} {show(abs(percent))}%)" if percent and metric.unit == "number" else ""
        )
        return f"{metric.name} went from {metric.show(row['baseline'])} to {metric.show(row['value'])}{a_day}{relative}"

    def _side(self, metric: Metric, scope: Scope, period: Period, key: str | None = None) -> str:
        scope = scope.model_copy(update={"period": period})
        value = (
            f"({metric.sql}) / {self.dates[str(period)]}" if metric.adds_up and self.differ_in_length else metric.sql
        )
        columns = (
            f"{self.sheet.key(key)} AS segment, {value} AS value, {metric.weight or value} AS weight" if key else value
        )
        where = self.sheet.where(scope).replace("\nWHERE", " WHERE", 1)
        return f"SELECT {columns} FROM {self.sheet.name}{where}{' GROUP BY 1' if key else ''}"

    def _overall(self, metrics: list[Metric]) -> list[Row]:
        scope = self.request.scope
        pairs = "\n  UNION ALL ".join(
            f"SELECT {at} AS place, {literal(metric.name)} AS metric,"
            f"\n    ({self._side(metric, scope, self.baseline)}) AS baseline,"
            f"\n    ({self._side(metric, scope, self.period)}) AS value"
            for at, metric in enumerate(metrics)
        )
        sql = (
            "SELECT metric, baseline, value, value - baseline AS change,\n"
            f"       round(100 * (value - baseline) / nullif(abs(baseline), 0), 1) AS change_pct\n"
            f"FROM (\n  {pairs})\nORDER BY place"
        )
        return self.work.run("Against the baseline", sql)

    def _shares_sql(self, scope: Scope, key: str) -> str:
        """Each segment's part of the change. For a rate, that counts a shift of weight towards a worse segment too."""
        metric = self.request.headline
        part = "coalesce(now.value, 0) - coalesce(was.value, 0)"
        if metric.weight:
            usual = "(SELECT sum(value * weight) / sum(weight) FROM was)"
            part = "\n    - ".join(
                f"coalesce(({side}.value - {usual}) * {side}.weight / sum({side}.weight) OVER (), 0)"
                for side in ("now", "was")
            )
        return (
            f"WITH was AS ({self._side(metric, scope, self.baseline, key)}),\n"
            f"now AS ({self._side(metric, scope, self.period, key)}),\n"
            "parts AS (\n  SELECT segment, was.value AS baseline, now.value, coalesce(was.weight, 0) AS weight,\n"
            f"    {part} AS part\n  FROM was FULL JOIN now USING (segment))\n"
            f"SELECT segment AS {identifier(key)}, baseline, value,\n"
            "       round(100 * part / nullif(sum(part) OVER (), 0), 1) AS pct_of_change,\n"
            "       round(100 * weight / nullif(sum(weight) OVER (), 0), 1) AS pct_of_baseline\n"
            "FROM parts\nORDER BY pct_of_change DESC, 1\nLIMIT 30"
        )

    def _keys(self, scope: Scope) -> list[str]:
        """What the scope can still be split by. A playbook's checks say more about hours than shares would."""
        both = scope.model_copy(update={"period": None})
        used = {each.name for each in parse_one(self.request.headline.sql, "duckdb").find_all(exp.Column)}
        keys = [key for key in self.sheet.segments if key not in used and len(self.sheet.distinct(key, both)) > 1]
        by_hour = "hour" in self.sheet.axes and len(scope.hours) != 1 and not self.request.subject.recipes.checks
        by_hour = by_hour and self.sheet.moment not in used
        return [*keys, "hour"] if by_hour else keys

    def _drill(self, scope: Scope, depth: int, within: str = "") -> list[str]:
        """Split by whatever sets the change apart best, then look inside a segment that holds most of it."""
        keys = self._keys(scope)
        asked_for = self.request.focus.group if depth == _DEPTH and self.request.focus.group in keys else None
        outliers = {
            key: _outliers(self.sheet.database.run_unchecked(self._shares_sql(scope, key)).rows) for key in keys
        }
        key = asked_for or max(
            keys, key=lambda key: sum(map(_excess, outliers[key])) * 0.9 ** len(outliers[key]), default=None
        )
        if key is None or not (outliers[key] or asked_for):
            return []
        rows = self.work.run(
            f"The change by {spoken(key)}",
            self._shares_sql(scope, key),
            Chart(kind="bar", x=key, y="pct_of_change", percent_factor=1),
        )
        found = rows[:MAX_LINES] if asked_for else outliers[key]
        told = [f"By {spoken(key)}{within}:"]
        told += [
            f"- {label(key, row[key])} accounts for {show(row['pct_of_change'])}% of the change: "
            f"{self._movement(self.request.headline, row)}."
            for row in found
        ]
        if (
            depth > 1
            and outliers[key]
            and key != "hour"
            and found[0][key] is not None
            and _number(found[0]["pct_of_change"]) >= 60
        ):
            inside = scope.model_copy(update={"values": scope.values | {key: [str(found[0][key])]}})
            told += self._drill(inside, depth - 1, f", within {found[0][key]}")
        return told


def _excess(row: Row) -> float:
    return min(_number(row["pct_of_change"]), 100) - _number(row["pct_of_baseline"])


def _outliers(rows: list[Row]) -> list[Row]:
    return [row for row in rows[:4] if _excess(row) >= _LEAST_EXCESS]


def _number(value: Cell) -> float:
    return float(value) if isinstance(value, int | float) else 0
