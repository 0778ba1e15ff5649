"""Runs every check of the playbook on a scope, and tells where each one fired."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from inquest.ask.analyst.binding import bind
from inquest.ask.analyst.figures import MAX_LINES, label
from inquest.ask.metrics import flag_subject, show
from inquest.ask.reading.request import Request
from inquest.ask.words import spoken
from inquest.ask.worksheet import Row, Worksheet
from inquest.domain.ask import Cell
from inquest.sources.sql import QueryError

_GATE = re.compile(r"(?i)(an? |is |find(ing)? |the )*problem\b")
_VERDICT_NAME = re.compile(r"(?i)(^|_)(flag(ged)?|fired|fires|triggered|verdict)$")
_PLACES_NAMED = 12

Place = dict[str, Cell]


@dataclass
class Outcome:
    name: str
    hits: list[tuple[Place, str]]
    """Where it fired, and the numbers that it saw there."""


@dataclass
class Findings:
    varying: set[str] = field(default_factory=set)
    """The segments and axes that tell one place in the scope from another."""
    gate: Outcome | None = None
    """The check that says which rows are problems; the others count only there."""
    outcomes: list[Outcome] = field(default_factory=list)
    readings: list[str] = field(default_factory=list)
    """From queries that give figures and no verdict."""

    def remarks_by(self, key: str) -> dict[Cell, str]:
        names = defaultdict[Cell, dict[str, None]](dict)
        for outcome in [*([self.gate] if self.gate else []), *self.outcomes]:
            for place, _ in outcome.hits:
                names[place.get(key)][outcome.name] = None
        return {value: f" Fired: {', '.join(fired)}." for value, fired in names.items()}

    def lines(self) -> list[str]:
        fired = [outcome for outcome in self.outcomes if outcome.hits]
        told = []
        if self.gate and not self.gate.hits:
            told.append(f'Nothing here meets the playbook\'s "{self.gate.name}".')
        elif self.gate:
            told.append(f"{self.gate.name}{_where(self.gate, self.varying)}")
        if fired:
            told.append("The playbook's checks that fired:")
            told += [f"- {outcome.name}{_where(outcome, self.varying)}" for outcome in fired]
        if quiet := [outcome.name for outcome in self.outcomes if not outcome.hits]:
            told.append(f"Did not fire: {', '.join(quiet)}.")
        return told + self.readings


def run_checks(request: Request, work: Worksheet) -> Findings:
    findings = Findings(_varying(request) if request.subject.recipes.checks else set())
    for check in request.subject.recipes.checks:
        try:
            bound = bind(check.query, request.sheet, request.scope)
            rows = work.run(f"{check.name} ({check.place})", bound.sql)
        except QueryError as error:
            findings.readings.append(f"{check.name} ({check.place}) could not be run. {error}")
            continue
        if work.queries[-1].is_cut:
            findings.readings.append(
                f"{check.name} ({check.place}) gave too many rows to judge; name a day or a place."
            )
            continue
        verdicts = _verdict_columns(rows, set(request.sheet.table.columns) if check.judges else set())
        if not check.judges and not verdicts:
            findings.readings += [f"{check.name}: {_numbers(row, [])}." for row in rows[:3]]
            continue
        shown = [*bound.keys.values(), *verdicts]
        for verdict in verdicts or [""]:
            hits = [
                ({key: row[column] for key, column in bound.keys.items()}, _numbers(row, shown))
                for row in rows
                if not verdict or _is_yes(row[verdict])
            ]
            findings.outcomes.append(
                Outcome(f"{check.name}: {spoken(verdict)}" if verdict and verdicts[1:] else check.name, hits)
            )
    findings.gate = next((outcome for outcome in findings.outcomes if _GATE.match(spoken(outcome.name))), None)
    if gate := findings.gate:
        findings.outcomes.remove(gate)
        for outcome in findings.outcomes if gate.hits else []:
            outcome.hits = [hit for hit in outcome.hits if any(_overlap(hit[0], place) for place, _ in gate.hits)]
    return findings


def flagged_rows(request: Request, work: Worksheet) -> list[str]:
    """Where a table of totals has its own yes-or-no columns set. They are no metric, so nothing else shows them."""
    sheet, told = request.sheet, []
    if sheet.lists_events or not sheet.flags:
        return []
    varying = _varying(request)
    keys = [key for key in [*sheet.segments, *sorted(sheet.axes)] if key in varying]
    for flag in sheet.flags:
        scope = request.scope.model_copy(update={"flags": {flag: True} | request.scope.flags})
        sql = f"SELECT {', '.join(map(sheet.selected, keys))}\nFROM {sheet.name}{sheet.where(scope)}\nORDER BY ALL"
        if keys and flag not in request.scope.flags and (rows := work.run(f"Rows with {spoken(flag)}", sql)):
            places = "; ".join(" ".join(label(key, row[key]) for key in keys) for row in rows[:_PLACES_NAMED])
            more = "; and more, in the query's rows" if rows[_PLACES_NAMED:] else ""
            told.append(f"Marked in the data as {flag_subject(flag)}: {places}{more}.")
    return told


def _varying(request: Request) -> set[str]:
    sheet = request.sheet
    keys = [*sheet.segments, *sheet.axes]
    counts = sheet.measure(", ".join(f"count(DISTINCT {sheet.key(key)})" for key in keys) or "1", request.scope)
    return {"hour", *(key for key, count in zip(keys, counts, strict=False) if count != 1)}


def _verdict_columns(rows: list[Row], only_shown: set[str]) -> list[str]:
    return [
        column
        for column in (rows[0] if rows else {})
        if column not in only_shown
        and any(
            isinstance(row[column], bool) or str(row[column]).lower() in ("yes", "no") or _VERDICT_NAME.search(column)
            for row in rows
        )
    ]


def _is_yes(value: Cell) -> bool:
    return str(value).lower() in ("true", "yes", "1")


def _overlap(one: Place, other: Place) -> bool:
    return all(str(one[key]) == str(other[key]) for key in one.keys() & other.keys())


def _numbers(row: Row, left_out: list[str]) -> str:
    return ", ".join([f"{spoken(column)} {show(value)}" for column, value in row.items() if column not in left_out][:6])


def _where(outcome: Outcome, varying: set[str]) -> str:
    most = MAX_LINES if len(varying) == 1 else _PLACES_NAMED
    places = []
    for place, numbers in outcome.hits[:most]:
        name = " ".join(label(key, value) for key, value in place.items() if key in varying)
        places.append(f"{name} ({numbers})" if name and numbers else name or numbers)
    more = "; and more, in the query's rows" if outcome.hits[most:] else ""
    count = f" That is {len(outcome.hits):,} in all." if len(outcome.hits) > 3 else ""
    return f": {'; '.join(places)}{more}.{count}" if any(places) else "."
