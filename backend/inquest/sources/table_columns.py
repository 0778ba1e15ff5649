"""Giving a table's text columns their types: numbers and dates, however they are spelled."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BLANK = r"(?i)|n/?a|#n/a|nan|null|none|nil|[+-]?inf(inity)?|[-–—?]|\\N"
_ORNAMENT = r"[\s\x{a0}\x{202f}\x{2009}'’$€£¥₹%]"
_POINT = r"[+-]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?"
_COMMA = r"[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][+-]?\d{1,3})?"
_CLOCK = r"(?i)(?:^|[\sT,])(\d{1,2}:\d{2}(?::\d{2}(?:[.,]\d+)?)?)[\s\x{202f}]*([ap]m)?\s*(.*)$"
_DATE_FORMATS = ["%d %b %y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%a %d %b %Y", "%a %b %d %Y"]
_DAY_FIRST, _MONTH_FIRST = ["%d %m %y", "%d %m %Y"], ["%m %d %y", "%m %d %Y"]


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass
class ColumnTyper:
    """Works out the SQL expression that reads each text column of `table` as what it holds."""

    connection: DuckDBPyConnection
    table: str
    decimal_comma: bool
    """How to read 1,234 when no number in the table settles it."""
    notes: list[str] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)

    def expressions(self, columns: list[str]) -> dict[str, str]:
        notations = {column: self._notations(column) for column in columns}
        settled = {fits[0] for fits in notations.values() if len(fits) == 1}
        usual = settled.pop() if len(settled) == 1 else None
        return {
            column: self._number(column, fits, usual) if fits else self._moment(column)
            for column, fits in notations.items()
        }

    def _ask(self, column: str, questions: str) -> tuple[Any, ...]:
        values = f"SELECT DISTINCT {_cell(column)} AS cell FROM {self.table}"
        return self.connection.execute(f"SELECT {questions} FROM ({values}) WHERE cell IS NOT NULL").fetchall()[0]

    def _notations(self, column: str) -> list[str]:
        """The decimal marks with which every value is a number."""
        digits = _digits("cell")
        point, comma = (f"regexp_full_match({digits}, {_literal(pattern)})" for pattern in (_POINT, _COMMA))
        is_code = r"regexp_full_match(cell, '0\d+|\d{20,}')"
        fits_point, fits_comma, has_codes, share, odd = self._ask(
            column,
            f"bool_and({point}), bool_and({comma}), bool_or({is_code}), avg(({point} OR {comma})::INT), "
            f"min(cell) FILTER (NOT ({point} OR {comma}))",
        )
        if share and share >= 0.5 and not (fits_point or fits_comma):
            self.unread[column] = f"{odd[:60]!r} is not a number" if odd else "it mixes decimal points and commas"
        return [] if has_codes else [mark for mark, fits in ((".", fits_point), (",", fits_comma)) if fits]

    def _number(self, column: str, fits: list[str], usual: str | None) -> str:
        mark = fits[0]
        if len(fits) == 2:
            [with_comma] = self._ask(column, "min(cell) FILTER (contains(cell, ','))")
            mark = usual or ("," if with_comma and self.decimal_comma else ".")
            if with_comma and not usual:
                role = "the decimal mark" if mark == "," else "a thousands separator"
                self.notes.append(f"In column {column}, the comma of {with_comma} was read as {role}.")

        def plain(cell: str) -> str:
            return f"replace(replace({_digits(cell)}, '{',' if mark == '.' else '.'}', ''), ',', '.')"

        [whole] = self._ask(
            column, rf"bool_and(regexp_full_match({plain('cell')}, '[+-]?\d+') AND {_fits(plain('cell'), 'BIGINT')})"
        )
        return f"CAST({plain(_cell(column))} AS {'BIGINT' if whole else 'DOUBLE'})"

    def _moment(self, column: str) -> str:
        cell = _cell(column)
        dated, is_iso, has_clock, dotted, example = self._ask(
            column,
            r"avg(regexp_matches(cell, '^(\w{3},? )?\w{1,9}[-/., ]+\w{1,9}[-/., ]+\d{1,4}(\D|$)')::INT), "
            r"bool_and(regexp_matches(cell, '^\d{4}-')), bool_or(contains(cell, ':')), "
            r"bool_and(regexp_matches(cell, '^\d+\.')), min(cell)",
        )
        if not dated or dated < 0.5:
            return quoted(column)
        kind = "TIMESTAMP" if has_clock else "DATE"
        if is_iso and self._ask(column, f"bool_and({_fits('cell', 'TIMESTAMPTZ')})")[0]:
            return f"timezone('UTC', CAST({cell} AS TIMESTAMPTZ))" if has_clock else f"CAST({cell} AS DATE)"
        day_first, month_first = (_spelled("cell", order, has_clock) for order in (_DAY_FIRST, _MONTH_FIRST))
        fits_day, fits_month, differ, share, odd = self._ask(
            column,
            f"count({day_first}) = count(*), count({month_first}) = count(*), bool_or({day_first} != {month_first}), "
            f"count(coalesce({day_first}, {month_first})) / count(*), "
            f"min(cell) FILTER (coalesce({day_first}, {month_first}) IS NULL)",
        )
        if fits_day and fits_month and differ and not dotted:
            self.unread[column] = f"{example!r} may have the day or the month first; write dates as year-month-day"
        elif fits_day or fits_month:
            return f"CAST({_spelled(cell, _DAY_FIRST if fits_day else _MONTH_FIRST, has_clock)} AS {kind})"
        elif share >= 0.5:
            self.unread[column] = f"{odd[:60]!r} is not a date" if odd else "it mixes day-first and month-first dates"
        return quoted(column)


def _cell(column: str) -> str:
    return f"CASE WHEN NOT regexp_full_match({quoted(column)}, {_literal(_BLANK)}) THEN {quoted(column)} END"


def _fits(value: str, kind: str) -> str:
    return f"TRY_CAST({value} AS {kind}) IS NOT NULL"


def _digits(cell: str) -> str:
    """Without spaces and currency signs, and with any of the ways to write a minus made the plain one."""
    bare = f"regexp_replace({cell}, {_literal(_ORNAMENT)}, '', 'g')"
    return rf"regexp_replace({bare}, '^(?:\((.*)\)|−(.*)|(.*\d)-)$', '-\1\2\3')"


def _spelled(cell: str, order: list[str], has_clock: bool) -> str:
    """A date in words or digits, with any clock and offset after it; NULL if it is none."""
    clock = _literal(_CLOCK)
    day = f"trim(regexp_replace(regexp_replace({cell}, {clock}, ''), '[-/., ]+', ' ', 'g'))"
    date = (
        rf"CASE WHEN regexp_matches({day}, '^\d{{4}} ') THEN try_strptime({day}, '%Y %m %d') "
        f"ELSE try_strptime({day}, {order + _DATE_FORMATS}) END"
    )
    if not has_clock:
        return date
    time, half, offset = (f"regexp_extract({cell}, {clock}, {group})" for group in (1, 2, 3))
    time = f"TRY_CAST(coalesce(nullif(replace({time}, ',', '.'), ''), '00:00') AS TIME)"
    hours = f"CASE lower({half}) WHEN 'pm' THEN 12 * (hour({time}) < 12)::INT "
    hours += f"WHEN 'am' THEN -12 * (hour({time}) = 12)::INT ELSE 0 END"
    local = f"CAST(CAST({date} AS DATE) + {time} + to_hours({hours}) AS VARCHAR)"
    zone = f"regexp_replace({offset}, '^(UTC|GMT)([+-])', '\\2')"
    return f"timezone('UTC', TRY_CAST({local} || regexp_replace({zone}, '^(\\w\\w)', ' \\1') AS TIMESTAMPTZ))"
