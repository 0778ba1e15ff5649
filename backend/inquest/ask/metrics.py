"""What can be measured in a table, and how each measure rolls up: from the playbook, or else from the columns."""

import re
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from inquest.ask.playbook import Playbook
from inquest.ask.sheet import Sheet, identifier
from inquest.ask.words import spoken, stem, stems
from inquest.domain.ask import Cell

Unit = Literal["number", "fraction", "percent"]

_PERCENT = stems("pct percent percentage")
_SHARES = _PERCENT | stems("rate ratio share utilisation utilization availability ctr")
_AVERAGES = stems("avg average mean median per score rating price temperature temp latency aov csat nps index level p")
_DURATIONS = stems("min mins minutes sec secs seconds ms time duration age wait")
_VOLUMES = stems(
    "orders requests sessions visits transactions tickets calls shipments deliveries trips attempts units count "
    "volume visitors users messages jobs parcels payments bookings produced impressions total"
)
_PLANS = stems("forecast projected projection expected planned target budget capacity predicted")
_MISHAPS = stems(
    "breach breached late fail failure error cancel cancelled refund return defect defective reject decline churn "
    "abandon missed timeout complaint scrap escalated reopened lost problem bounce dropped damaged "
    "violation delayed"
)
_BURDENS = _MISHAPS | _DURATIONS | stems("cost latency backlog pending downtime queue delay")
_SUCCESSES = stems("conversions converted succeeded successful success approved resolved purchases clicks")
_NOUNS = {
    stem(noun): noun
    for noun in "breach failure error cancellation refund return defect timeout complaint conversion click".split()
}
_MONEY = stems("revenue sales amount gmv profit turnover income")
_WEIGHTED = re.compile(r"(?i)\bweigh\w*\b[^.\n]{0,60}?\b(?:by|with)\b([^.,;:\n]{1,40})|(\w+)[- ]weighted")


@dataclass(frozen=True)
class Metric:
    name: str
    sql: str
    weight: str | None = None
    """For an average or a rate, how much a group of rows counts in it. None for what adds up."""
    unit: Unit = "number"
    higher_is_worse: bool = False
    column: str | None = None

    @property
    def alias(self) -> str:
        return re.sub(r"\W+", "_", self.name.lower()).strip("_") or "value"

    @property
    def selected(self) -> str:
        return f"{self.sql} AS {identifier(self.alias)}"

    def show(self, value: Cell) -> str:
        if not isinstance(value, int | float) or self.unit == "number":
            return show(value)
        return f"{show(value * 100 if self.unit == 'fraction' else value)}%"


def show(value: Cell) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:,.2f}".rstrip("0").rstrip(".")
    return "no value" if value is None else value


def metrics_of(sheet: Sheet, formulas: dict[str, exp.Expr], playbook: Playbook) -> list[Metric]:
    """The most telling comes first: it is the one by which something "did badly"."""
    volume = _volume(sheet, playbook)
    stated = [_from_formula(sheet, name, formula, playbook) for name, formula in formulas.items()]
    found = [_from_column(sheet, name, volume) for name in sheet.numbers]
    found += [_from_flag(name, condition) for name, condition in sheet.flags.items()]
    found += _rates(sheet, volume, found) if volume else []
    found += [_count_of(name, condition) for name, condition in sheet.flags.items()]
    if volume is None:
        thing = re.sub(r"(?i)\W*(id|no|number|key|code)$", "", spoken(sheet.row_id or "")) or "row"
        found.append(Metric(f"{thing} count", "count(*)"))

    def prominence(metric: Metric) -> tuple[bool, ...]:
        named, is_share = stems(metric.name), metric.unit != "number"
        telling = is_share and bool(named & (_MISHAPS | _SUCCESSES)) and "problem" not in named
        return telling, metric in stated, bool(named & _MONEY), metric.column == volume, metric.weight is not None

    distinct: dict[frozenset[str], Metric] = {}
    for metric in [*stated, *found]:
        distinct.setdefault(frozenset(stems(metric.name)), metric)
    return sorted(distinct.values(), key=prominence, reverse=True)


def _volume(sheet: Sheet, playbook: Playbook) -> str | None:
    """The column that says how many events a row of totals stands for."""
    counts = [name for name in sheet.numbers if not stems(name) & (_SHARES | _AVERAGES | _DURATIONS)]
    for said in _WEIGHTED.finditer(playbook.prose):
        wanted = stems(said[1] or said[2])
        if named := [name for name in counts if (stems(name) - stems("total count")) & wanted]:
            return min(named, key=lambda name: (len(stems(name) - wanted - _VOLUMES), -len(stems(name) & wanted)))
    plain = [name for name in counts if stems(name) & _VOLUMES and not stems(name) & (_PLANS | _MISHAPS | _MONEY)]
    if sheet.row_id or not plain:
        return None
    totals = sheet.measure(", ".join(f"sum({identifier(name)})" for name in plain))
    return max(zip(plain, totals, strict=True), key=lambda pair: float(pair[1] or 0))[0]


def _from_formula(sheet: Sheet, name: str, formula: exp.Expr, playbook: Playbook) -> Metric:
    sql, said = formula.sql("duckdb"), playbook.about(name).lower() + playbook.about(name.capitalize()).lower()
    division = next((each for each in formula.find_all(exp.Div) if each.expression.find(exp.AggFunc)), None)
    adds_up = all(isinstance(each, exp.Sum | exp.Count | exp.CountIf) for each in formula.find_all(exp.AggFunc))
    weight = division.expression.sql("duckdb") if division else None if adds_up else "count(*)"
    unit: Unit = "number"
    if weight and (stems(name) & _SHARES or "%" in name):
        unit = "percent" if re.search(r"\b100(\.0*)?\b", sql) else _unit(sheet, name, sql)
    is_worse = bool(re.search("lower is better|higher is worse", said) or stems(name) & _BURDENS)
    return Metric(name, sql, weight, unit, is_worse and "higher is better" not in said)


def _from_column(sheet: Sheet, name: str, volume: str | None) -> Metric:
    column, named = identifier(name), stems(name)
    is_burden = bool(named & _BURDENS) and not {"on", "tim"} <= named
    if named & stems("max peak"):
        return Metric(spoken(name), f"max({column})", "count(*)", higher_is_worse=is_burden, column=name)
    is_duration = bool(named & _DURATIONS) or (sheet.row_id is not None and bool(named & stems("hours days")))
    if named & stems("total sum") or not (named & (_SHARES | _AVERAGES) or is_duration or "%" in name):
        return Metric(spoken(name), f"sum({column})", higher_is_worse=is_burden, column=name)
    unit = _unit(sheet, name, f"max({column})") if named & _SHARES or "%" in name else "number"
    label = spoken(name) if named & (_SHARES | stems("avg average mean median per")) else f"average {spoken(name)}"
    sql = f"weighted_avg({column}, {identifier(volume)})" if volume else f"avg({column})"
    weight = f"sum({identifier(volume)})" if volume else f"count({column})"
    return Metric(label, sql, weight, unit, is_burden or is_duration, name)


def _unit(sheet: Sheet, name: str, largest: str) -> Unit:
    [value] = sheet.measure(largest)
    if isinstance(value, int | float) and value <= 1.5:
        return "fraction"
    return "percent" if stems(name) & _PERCENT or "%" in name else "number"


def _rate_of(outcome: str) -> str:
    return " ".join([*(_NOUNS.get(stem(word), word) for word in outcome.split()), "rate"])


def _subject(flag: str) -> str:
    return re.sub(r"(?i)^(is|was|has) | flag$", "", spoken(flag))


def _from_flag(name: str, condition: str) -> Metric:
    is_mishap = bool(stems(name) & _MISHAPS)
    return Metric(_rate_of(_subject(name)), f"avg(({condition})::INT)", "count(*)", "fraction", is_mishap)


def _count_of(name: str, condition: str) -> Metric:
    return Metric(f"{_subject(name)} count", f"count_if({condition})", higher_is_worse=bool(stems(name) & _MISHAPS))


def _rates(sheet: Sheet, volume: str, found: list[Metric]) -> list[Metric]:
    """Outcomes as a share of the volume, where the table has no such column."""
    rated = {word for metric in found if metric.unit != "number" for word in stems(metric.name)}
    rates, total = [], f"sum({identifier(volume)})"
    for metric in found:
        outcome = stems(metric.name) & (_MISHAPS | _SUCCESSES)
        if metric.weight or not metric.column or metric.column == volume or not outcome - rated:
            continue
        if sheet.measure(f"bool_and({identifier(metric.column)} <= {identifier(volume)})")[0]:
            name = " ".join(word for word in metric.name.split() if not stems(word) <= stems(volume) | _VOLUMES)
            rates.append(
                Metric(_rate_of(name), f"{metric.sql} / nullif({total}, 0)", total, "fraction", metric.higher_is_worse)
            )
    return rates
