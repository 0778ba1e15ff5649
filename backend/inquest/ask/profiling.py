"""Works out what each column of a table is for."""

import calendar
import re
from datetime import date, timedelta

from inquest.ask import meanings
from inquest.ask.sheet import MAX_SEGMENTS, Sheet, identifier, literal
from inquest.ask.words import stems, words
from inquest.domain.ask import Period, Scope
from inquest.domain.errors import BadInputError
from inquest.sources.sql import Database
from inquest.sources.tables import Table

_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE|FLOAT|DECIMAL.*")
_HOUR_NAME = re.compile(r"(?!.*\bper\b).*\b(hour|hr|hh|hod)( of( the)? day| start| slot| local| utc)?")
_FLAG_NAME = re.compile(r"(is|was|has) .*|.* flag|\w+ed")
_CLOCK = r"(?i)\d\d?(:\d\d(:\d\d)?( ?[ap]m)?| ?[ap]m)( ?[-–].*)?"
_SUBTOTAL = re.compile(r"(?i)(grand |sub)?total|overall|all( \w+)?")
_YES_OR_NO = {"true", "yes", "y", "false", "no", "n"}
_SMALL_TABLE_ROWS = 50
_MAX_MEASUREMENTS = 100


def profile(database: Database, table: Table) -> Sheet:
    sheet = Sheet(table, database)
    moments = [name for name, kind in table.columns.items() if kind.startswith(("DATE", "TIMESTAMP"))]
    for name, kind in table.columns.items():
        if name not in moments and name not in table.unread:
            _classify(sheet, name, kind)
    if moments:
        _find_axes(sheet, moments)
    elif undated := [f"column {name}: {why}" for name, why in table.unread.items() if re.search("date|day", why)]:
        raise BadInputError(f"The dates of {table.name} cannot be read ({undated[0]}); mend them and ask again.")
    sheet.lists_events = bool(sheet.row_id or not sheet.numbers or _has_repeated_keys(sheet))
    _split_readings(sheet)
    _leave_out_subtotals(sheet)
    return sheet


def _has_repeated_keys(sheet: Sheet) -> bool:
    """Totals have one row for each time and place. Times that several rows share may be finer than an hour."""
    keys = [*sheet.axes.values(), *map(identifier, sheet.segments)]
    if sheet.moment and sheet.measure(f"2 * count(DISTINCT {identifier(sheet.moment)}) <= count(*)")[0]:
        keys.append(identifier(sheet.moment))
    return bool(sheet.measure(f"count(DISTINCT ({', '.join(keys) or 1})) < 0.9 * count(*)")[0])


def _classify(sheet: Sheet, name: str, kind: str) -> None:
    column, rows, named = identifier(name), sheet.table.rows, words(name)
    is_identifier = bool(meanings.IDENTIFIERS & set(named[-1:])) and "per" not in named and kind != "BOOLEAN"
    is_number = _NUMBER.fullmatch(kind) and not is_identifier
    if kind == "BOOLEAN":
        sheet.flags[name] = column
    elif is_number and _is_flag(sheet, name):
        sheet.flags[name] = f"{column} = 1"
    elif hour := "hour" not in sheet.axes and _as_hour(sheet, name, kind):
        sheet.axes["hour"] = hour
    elif is_number:
        sheet.numbers[name] = column
    elif kind == "VARCHAR" or is_identifier:
        count = int(sheet.measure(f"count(DISTINCT {column})")[0] or 0)
        if count == rows and is_identifier and named[-1] in meanings.ROW_IDENTIFIERS:
            sheet.row_id = sheet.row_id or name
        elif count < rows or rows <= _SMALL_TABLE_ROWS:
            sheet.labels.append(name)
        if 0 < count <= MAX_SEGMENTS and (count < rows or rows <= _SMALL_TABLE_ROWS):
            values = sheet.distinct(name, Scope())
            if {value.lower() for value in values} <= _YES_OR_NO:
                sheet.flags[name] = f"lower({column}) IN ('true', 'yes', 'y')"
                sheet.labels = [label for label in sheet.labels if label != name]
            else:
                sheet.segments[name] = values


def _is_flag(sheet: Sheet, name: str) -> bool:
    is_named_so = _FLAG_NAME.fullmatch(" ".join(words(name)))
    return bool(is_named_so and sheet.measure(f"bool_and({identifier(name)} IN (0, 1))")[0])


def _as_hour(sheet: Sheet, name: str, kind: str) -> str | None:
    column, is_named_so = identifier(name), _HOUR_NAME.fullmatch(" ".join(words(name)))
    if kind == "TIME":
        return f"hour({column})"
    if _NUMBER.fullmatch(kind) and is_named_so:
        fits = sheet.measure(f"bool_and({column} BETWEEN 0 AND 24 AND {column} = round({column}))")[0]
        return (column if "INT" in kind else f"{column}::INT") if fits else None
    if kind != "VARCHAR":
        return None
    fits, has_halves = sheet.measure(
        f"bool_and(regexp_full_match({column}, {literal(_CLOCK)})), bool_or({column} ILIKE '%m')"
    )
    digits = f"regexp_extract({column}, '^[0-9]+')::INT"
    afternoon = f"12 * regexp_matches({column}, '(?i)^[0-9: ]+pm')::INT"
    return None if not fits else f"({digits} % 12 + {afternoon})" if has_halves else digits


def _find_axes(sheet: Sheet, moments: list[str]) -> None:
    sheet.moment, first = moments[0], identifier(moments[0])
    day = sheet.axes["day"] = first if sheet.table.columns[moments[0]] == "DATE" else f"CAST({first} AS DATE)"
    if moments[1:]:
        sheet.notes.append(f"Days are those of the column {moments[0]}.")
    start, end, dates, last_day, weekdays = sheet.measure(
        f"min({day}), max({day}), count(DISTINCT {day}), max(day({day})), count(DISTINCT isodow({day}))"
    )
    if start and end:
        sheet.days = days = Period(first=date.fromisoformat(str(start)), last=date.fromisoformat(str(end)))
        if dates != 1 and last_day == 1:
            sheet.grain = "month"
            days.last = days.last.replace(day=calendar.monthrange(days.last.year, days.last.month)[1])
        elif dates not in (1, 2) and weekdays == 1 and (days.last - days.first) == timedelta(7 * (int(dates or 0) - 1)):
            sheet.grain = "week"
            sheet.notes.append("Each row stands for a week, and counts on the date that it bears.")
    for moment in map(identifier, moments):
        has_hours = f"max(hour({moment}::TIMESTAMP)) > 0 AND bool_and(CAST({moment} AS DATE) = {day})"
        if "hour" not in sheet.axes and sheet.measure(has_hours)[0]:
            sheet.axes["hour"] = f"hour({moment})"


def _split_readings(sheet: Sheet) -> None:
    """With one reading a row, temperatures and counts share a column. Each is then a number of its own."""
    values = [name for name in sheet.numbers if stems(name) <= meanings.READINGS]
    naming = [name for name in sheet.segments if stems(name) & meanings.READING_NAMES] + [
        name
        for name, its in sheet.segments.items()
        if 2 * sum(bool(stems(value) & meanings.MEASURABLE) for value in its) >= len(its)
    ]
    if len(values) == 1 and naming and len(sheet.segments[naming[0]]) <= _MAX_MEASUREMENTS:
        column, value = naming[0], sheet.numbers.pop(values[0])
        sheet.labels = [label for label in sheet.labels if label != column]
        sheet.lists_events = False
        for name in sheet.segments.pop(column):
            sheet.numbers[name] = f"CASE WHEN {identifier(column)} = {literal(name)} THEN {value} END"


def _leave_out_subtotals(sheet: Sheet) -> None:
    for name, values in sheet.segments.items():
        for value in [value for value in values if _SUBTOTAL.fullmatch(value)]:
            others = f"{identifier(name)} IS DISTINCT FROM {literal(value)}"
            halves = [
                f"abs(2 * sum({sql}) FILTER ({others}) - sum({sql})) < 0.01 * abs(sum({sql}))"
                for sql in sheet.numbers.values()
            ]
            if "total" in value.lower() or (halves and any(sheet.measure(" OR ".join(halves)))):
                values.remove(value)
                sheet.subtotals.append(others)
                sheet.notes.append(f"Rows whose {name} is {value} were taken for subtotals, and left out.")
