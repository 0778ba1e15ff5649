"""What can be measured in a table, and how each measure rolls up: from the playbook, or else from the columns."""

import re
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from inquest.ask import meanings as kinds
from inquest.ask.playbook import Playbook
from inquest.ask.sheet import Sheet, identifier, literal
from inquest.ask.words import spoken, stem, stems
from inquest.domain.ask import Cell, Chart

Unit = Literal["number", "fraction", "percent"]

_NOUNS = {
    stem(noun): noun
    for noun in "breach failure error cancellation refund return defect timeout complaint conversion click".split()
}
_WEIGHTED = re.compile(r"(?i)\bweigh\w*\b[^.\n]{0,60}?\b(?:by|with)\b([^.,;:\n]{1,40})|(\w+)[- ]weighted")
_RATIO = re.compile(r"(?i)^\S+\W+(?:\w+ \| )?(?:the |a )?(?:ratio|share|fraction|percentage|proportion)\b")
_MAX_STATES = 12


@dataclass(frozen=True)
class Metric:
    name: str
    sql: str
    weight: str | None = None
    """For an average or a rate, how much a group of rows counts in it. None for what adds up across segments."""
    unit: Unit = "number"
    higher_is_worse: bool = False
    column: str | None = None
    is_level: bool = False
    basis: str = ""
    """What was assumed in rolling it up."""

    @property
    def adds_up(self) -> bool:
        """Over time too."""
        return self.weight is None and not self.is_level

    @property
    def alias(self) -> str:
        return re.sub(r"\W+", "_", self.name.lower()).strip("_") or "value"

    @property
    def selected(self) -> str:
        return f"{self.sql} AS {identifier(self.alias)}"

    def chart(self, kind: Literal["line", "bar"], by: str) -> Chart:
        return Chart(kind=kind, x=by, y=self.alias, percent_factor={"fraction": 100, "percent": 1}.get(self.unit))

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


def metrics_of(sheet: Sheet, volume: str | None, formulas: dict[str, exp.Expr], playbook: Playbook) -> list[Metric]:
    """The most telling comes first: it is the one by which something "did badly"."""
    stated = [_from_formula(sheet, name, formula, playbook) for name, formula in formulas.items()]
    found = [_from_column(sheet, name, volume, playbook) for name in sheet.numbers]
    found += _rates(sheet, volume, found) if volume else []
    if sheet.lists_events:
        found += [_share_of_rows(flag_subject(name), condition) for name, condition in sheet.flags.items()]
        found += [row_count(sheet)]
        found += [
            _share_of_rows(value.lower(), f"{identifier(column)} = {literal(value)}")
            for column, values in sheet.segments.items()
            for value in (values if len(values) <= _MAX_STATES else [])
            if stems(value) and stems(value) <= kinds.MISHAPS
        ]

    def prominence(metric: Metric) -> tuple[bool, ...]:
        named, is_share = stems(metric.name), metric.unit != "number"
        is_outcome = is_share and bool(named & kinds.OUTCOMES)
        is_size = metric.column == volume if volume else metric == row_count(sheet)
        is_burden = metric.higher_is_worse and (metric.weight is not None or sheet.lists_events)
        is_quality = is_burden or (is_share and metric.column is not None)
        return is_outcome, metric in stated, bool(named & kinds.MONEY), is_quality, is_size, bool(metric.weight)

    distinct: dict[frozenset[str], Metric] = {}
    for metric in [*stated, *found]:
        distinct.setdefault(frozenset(stems(metric.name)), metric)
    return sorted(distinct.values(), key=prominence, reverse=True)


def row_count(sheet: Sheet) -> Metric:
    thing, table = spoken(sheet.row_id or "").rpartition(" ")[0], sheet.table.name
    if (
        not thing
        and sheet.lists_events
        and stems(table) <= kinds.VOLUMES - stems(" ".join([*sheet.numbers, *sheet.labels]))
    ):
        thing = table.removesuffix("s")
    return Metric(f"{thing or 'row'} count", "count(*)")


def flag_subject(flag: str) -> str:
    return re.sub(r"(?i)^(is|was|has) | flag$", "", spoken(flag))


def rate_of(outcome: str) -> str:
    return " ".join([*(_NOUNS.get(stem(word), word) for word in outcome.split()), "rate"])


def volume_of(sheet: Sheet, playbook: Playbook) -> str | None:
    counts = [name for name in sheet.numbers if not stems(name) & (kinds.SHARES | kinds.AVERAGES | kinds.DURATIONS)]
    for said in _WEIGHTED.finditer(playbook.prose):
        wanted = stems(said[1] or said[2])
        if named := [name for name in counts if (stems(name) - stems("total count")) & wanted]:
            return min(named, key=lambda name: (len(stems(name) - wanted - kinds.VOLUMES), -len(stems(name) & wanted)))
    unfit = kinds.PLANS | kinds.MISHAPS | kinds.MONEY | kinds.LEVELS | stems("cost spend hours new")
    plain = [name for name in counts if stems(name) & kinds.VOLUMES and not stems(name) & unfit]
    if sheet.row_id or not plain:
        return None
    totals = sheet.measure(", ".join(f"sum({sheet.numbers[name]})" for name in plain))
    return max(zip(plain, totals, strict=True), key=lambda pair: float(pair[1] or 0))[0]


def _from_formula(sheet: Sheet, name: str, formula: exp.Expr, playbook: Playbook) -> Metric:
    sql = formula.sql("duckdb")
    division = next((each for each in formula.find_all(exp.Div) if each.expression.find(exp.AggFunc)), None)
    adds_up = all(isinstance(each, exp.Sum | exp.Count | exp.CountIf) for each in formula.find_all(exp.AggFunc))
    weight = division.expression.sql("duckdb") if division else None if adds_up else "count(*)"
    unit: Unit = "number"
    if weight and (stems(name) & kinds.SHARES or "%" in name):
        unit = "percent" if re.search(r"\b100(\.0*)?\b", sql) else _unit(sheet, name, sql)
    return Metric(name, sql, weight, unit, _is_burden(name, playbook))


def _from_column(sheet: Sheet, name: str, volume: str | None, playbook: Playbook) -> Metric:
    column, named, label, is_burden = sheet.numbers[name], stems(name), spoken(name), _is_burden(name, playbook)
    if _is_the_hours_own_amount(sheet, name):
        return Metric(label.removesuffix(" per hour"), f"sum({column})", higher_is_worse=is_burden, column=name)
    if named & stems("max maximum peak"):
        return Metric(label, f"max({column})", "count(*)", higher_is_worse=is_burden, column=name)
    if named & stems("minimum") or label.lower().startswith("min "):
        return Metric(label, f"min({column})", "count(*)", higher_is_worse=is_burden, column=name)
    is_share = bool(named & kinds.SHARES) or "%" in name or _is_a_ratio(sheet, name, playbook)
    is_duration = bool(named & kinds.DURATIONS) or (sheet.lists_events and bool(named & stems("hours days delay")))
    is_typical = (is_share or is_duration or bool(named & kinds.AVERAGES)) and not named & stems("total sum")
    if named & kinds.LEVELS and sheet.days and not sheet.lists_events and not is_typical:
        return Metric(f"closing {label}", _closing(sheet, column), None, "number", is_burden, name, is_level=True)
    is_plural = any(re.search("[^su]s$", word) for word in label.split())
    is_amount = is_plural or bool(named & (kinds.AMOUNTS | kinds.BURDENS | kinds.OUTCOMES | kinds.PLANS))
    if not is_typical and (is_amount or not (named & kinds.CONDITIONS or _has_fractions(sheet, column))):
        label = label if is_amount else f"total {label}"
        repeats = named & kinds.HEADS and sheet.days and not sheet.lists_events
        basis = (
            f"Counts such as {label} are summed over the rows; ask for the average to get one row's." if repeats else ""
        )
        return Metric(label, f"sum({column})", higher_is_worse=is_burden, column=name, basis=basis)

    unit = _unit(sheet, name, f"max({column})") if is_share else "number"
    is_plain = not is_share and not named & stems("average mean median per")
    is_burden = is_burden or (is_duration and not is_share)
    if volume and is_typical and name in sheet.table.columns:
        weight = sheet.numbers[volume]
        sql, total = f"weighted_avg({column}, {weight})", f"sum({weight})"
        basis = f"Averages are weighted by {spoken(volume)}."
        return Metric(f"average {label}" if is_plain else label, sql, total, unit, is_burden, name, basis=basis)
    label = f"average {label}" if is_plain else label
    is_exact = sheet.lists_events or named & kinds.CONDITIONS
    basis = "" if is_exact else f"The {label} is a plain average of the rows, with no weights."
    return Metric(label, f"avg({column})", f"count({column})", unit, is_burden, name, basis=basis)


def _is_the_hours_own_amount(sheet: Sheet, name: str) -> bool:
    """With one row an hour, "calls per hour" is that hour's calls, and adds up."""
    amount = spoken(name).removesuffix(" per hour")
    is_hourly = "hour" in sheet.axes and sheet.moment is not None and not sheet.lists_events
    is_counted = stems(amount) & (kinds.VOLUMES | stems("hours"))
    is_derived = stems(amount) & (kinds.AVERAGES | kinds.SHARES | kinds.MONEY | stems("max maximum peak min minimum"))
    return is_hourly and amount != spoken(name) and bool(is_counted) and not is_derived


def _closing(sheet: Sheet, column: str) -> str:
    """The sum over the rows of the last moment, as one aggregate, so that it serves any grouping."""
    moment = identifier(sheet.moment or "")
    if "hour" in sheet.axes and sheet.axes["hour"] != f"hour({moment})":
        moment = f"{sheet.axes['day']} + to_hours({sheet.axes['hour']})"
    values, moments = (f"list({each} ORDER BY {moment}) FILTER ({column} IS NOT NULL)" for each in (column, moment))
    return f"list_sum(({values})[list_position({moments}, list_max({moments})):])"


def _is_a_ratio(sheet: Sheet, name: str, playbook: Playbook) -> bool:
    """By the schema notes, or because it is never much above one."""
    if any(passage.lead == name and _RATIO.search(passage.text) for passage in playbook.passages):
        return True
    column, is_plain = sheet.numbers[name], not stems(name) & (kinds.MEASURABLE - stems("hours"))
    is_small = is_plain and not sheet.lists_events and sheet.measure(f"bool_and({column} BETWEEN 0 AND 1.2)")[0]
    return bool(is_small) and _has_fractions(sheet, column)


def _has_fractions(sheet: Sheet, column: str) -> bool:
    return bool(sheet.measure(f"bool_or({column} != round({column}))")[0])


def _is_burden(name: str, playbook: Playbook) -> bool:
    """An abbreviation that the playbook explains as a length of time is one too."""
    own = " ".join(word for word in spoken(name).split() if not stems(word) <= kinds.AVERAGES | kinds.DURATIONS)
    said = " ".join(passage.text for passage in playbook.define(own)[:1]).lower()
    if stated := re.search(r"(lower|higher) is (better|worse)", said):
        return stated.groups() in (("lower", "better"), ("higher", "worse"))
    is_a_time = bool(stems(name) & kinds.AVERAGES) and re.search(r"\b(time|minutes|seconds) (from|between)", said)
    return bool(stems(name) & kinds.BURDENS or is_a_time) and not stems("on time") <= stems(name)


def _unit(sheet: Sheet, name: str, largest: str) -> Unit:
    [value] = sheet.measure(largest)
    is_percent = stem("percent") in stems(name) or "%" in name
    if isinstance(value, int | float) and value <= (1 if is_percent else 1.5):
        return "fraction"
    return "percent" if is_percent else "number"


def _share_of_rows(outcome: str, condition: str) -> Metric:
    is_mishap = bool(stems(outcome) & kinds.MISHAPS)
    return Metric(rate_of(outcome), f"count_if({condition}) / count(*)", "count(*)", "fraction", is_mishap)


def _rates(sheet: Sheet, volume: str, found: list[Metric]) -> list[Metric]:
    """Outcomes as a share of the volume, where the table has no such column."""
    rated = {word for metric in found if metric.unit != "number" for word in stems(metric.name)}
    rates, total = [], f"sum({sheet.numbers[volume]})"
    for metric in found:
        named = stems(metric.name)
        is_outcome = named & kinds.OUTCOMES - rated and not named & (kinds.MONEY | kinds.DURATIONS | stems("cost"))
        if metric.adds_up and metric.column != volume and is_outcome and sheet.measure(f"{metric.sql} <= {total}")[0]:
            name = " ".join(word for word in metric.name.split() if not stems(word) <= stems(volume) | kinds.VOLUMES)
            sql = f"{metric.sql} / nullif({total}, 0)"
            basis = f"The {rate_of(name)} is {metric.name} divided by {spoken(volume)}."
            rates.append(Metric(rate_of(name), sql, total, "fraction", metric.higher_is_worse, basis=basis))
    return rates
