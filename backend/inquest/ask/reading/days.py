"""The days that a question names. What it leaves out comes from the conversation, or else from the data."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.reading.vocabulary import COUNTS
from inquest.domain.ask import Period

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTH = r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"  # noqa: E501
_WEEKDAY = rf"(?:(?:{'|'.join(_WEEKDAYS)}),? )?(?:the )?"
_TH = r"(?:st|nd|rd|th)?"
_NOT_A_CLOCK = r"(?!:| ?[ap]\.?m\b)"
_YEAR = rf"(?:,?[ -](?P<year>(?:19|20)\d\d)|-(?P<short_year>\d\d){_NOT_A_CLOCK})?"
_TO = r"(?: ?[-–] ?| (?:to|and|through|until|till) (?:the )?)"
_DAYS = rf"(?P<day>\d\d?){_TH}(?:{_TO}(?P<to>\d\d?){_TH}{_NOT_A_CLOCK})?"
_SPELLINGS = [
    rf"{_WEEKDAY}(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:T(?=\d))?",
    rf"{_WEEKDAY}(?<![:\d]){_DAYS}(?: of |[ -])?{_MONTH}{_YEAR}",
    rf"{_WEEKDAY}{_MONTH}\.? (?:the )?{_DAYS}{_NOT_A_CLOCK}{_YEAR}",
    rf"{_WEEKDAY}(?P<day>\d\d?)(?:st|nd|rd|th)(?:{_TO}(?P<to>\d\d?)(?:st|nd|rd|th))?",
    rf"(?!(?-i:may) (?:i|be|have|we)\b){_MONTH}{_YEAR}",
    r"(?P<year>\d{4})-(?P<month>\d\d)",
]
_UNIT_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_UNIT_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_ORDINALS = ["first", "second", "third", "fourth"]


def days_of(first: date, count: int = 1) -> Period:
    return Period(first=first, last=first + timedelta(count - 1))


def months_of(first: date, count: int = 1, shift: int = 0) -> Period:
    """Whole months, from that of `first`, or from `shift` months after it."""
    start = first.year * 12 + first.month - 1 + shift
    begins, ends = (date(month // 12, month % 12 + 1, 1) for month in (start, start + count))
    return Period(first=begins, last=ends - timedelta(1))


def whole_months(period: Period) -> int:
    """How many, or 0 if it begins or ends within one."""
    count = round(length(period) / 30.44)
    return count if count and period == months_of(period.first, count) else 0


def take_weekdays(rest: Remainder) -> list[int]:
    """Numbered from Monday as 1. "On Monday" is one day, and is left for the calendar."""
    days = [_WEEKDAYS.index(found[1].lower()) + 1 for found in rest.take(rf"({'|'.join(_WEEKDAYS)})s")]
    days += [6, 7] * bool(rest.take("weekends?")) + [1, 2, 3, 4, 5] * bool(rest.take("(?<!which )(?<!by )weekdays"))
    return sorted(set(days))


def length(period: Period) -> int:
    return (period.last - period.first).days + 1


def describe(period: Period) -> str:
    return f"on {period.first}" if period.first == period.last else f"from {period.first} to {period.last}"


@dataclass
class Calendar:
    covered: Period
    current: Period | None
    """The days that the conversation is about."""

    def take_periods(self, rest: Remainder) -> list[Period]:
        """In the question's order. A range is one period; days that are compared are two."""
        found = list(self._dated(rest))
        self.current = found[0][1] if found else self.current
        found = sorted([*found, *self._relative(rest)], key=lambda each: each[0].start())
        if len(found) == 2 and not rest.has(r"chang\w+|compar\w+|differ\w*|why"):
            (one, start), (other, end) = found
            joint, before = rest.text[one.end() : other.start()].strip().lower(), rest.text[: one.start()].lower()
            if joint in ("to", "-", "–", "through", "until", "till") or (joint == "and" and "between" in before):
                return [Period(first=min(start.first, end.first), last=max(start.last, end.last))]
        return [self._extended(rest, match.start(), period) for match, period in found]

    def _extended(self, rest: Remainder, start: int, period: Period) -> Period:
        if rest.take_before(start, "week (?:of|starting|beginning)"):
            return days_of(period.first, 7)
        for word, first in (("since", period.first), ("after", period.last + timedelta(1))):
            if rest.take_before(start, word):
                return Period(first=first, last=max(first, self.covered.last))
        for word, last in (("before", period.first - timedelta(1)), ("until|up to", period.last)):
            if rest.take_before(start, word):
                return Period(first=min(last, self.covered.first), last=last)
        return period

    def _dated(self, rest: Remainder) -> Iterator[tuple[re.Match[str], Period]]:
        for match in rest.take(r"(\d\d?)(?:/(\d\d?)(?:/(\d{4}|\d\d))?|[.-](\d\d?)[.-](\d{4}))"):
            yield match, self._in_digits(match)
        for spelling in _SPELLINGS:
            for match in rest.take(spelling):
                parts = match.groupdict()
                month = parts.get("month") or ""
                number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1 if month else None
                year = parts.get("year") or parts.get("short_year")
                period = self._complete(year, number, parts.get("day"), parts.get("to"))
                if period is None or period.last < period.first:
                    raise UnanswerableError(f'"{match[0]}" is not a date.')
                if parts.get("to") and " and " in match[0].lower() and not rest.before(match.start(), "between"):
                    yield from ((match, days_of(day)) for day in (period.first, period.last))
                else:
                    yield match, period
        for match in rest.take(rf"(?:q([1-4])|({'|'.join(_ORDINALS)}) quarter)(?:,? (?:of )?((?:19|20)\d\d))?"):
            quarter = int(match[1]) if match[1] else _ORDINALS.index(match[2].lower()) + 1
            years = [int(match[3])] if match[3] else range(self.covered.last.year, self.covered.first.year - 1, -1)
            yield match, max((months_of(date(year, 3 * quarter - 2, 1), 3) for year in years), key=self._is_covered)
        for match in rest.take(r"(?:19|20)\d\d"):
            yield match, months_of(date(int(match[0]), 1, 1), 12)

    def _in_digits(self, match: re.Match[str]) -> Period:
        one, other, year = match[1], match[2] or match[4], match[3] or match[5]
        readings = [self._complete(year, int(month), day) for day, month in ((one, other), (other, one))]
        possible = list({each.first: each for each in readings if each}.values())
        likely = [each for each in possible if self._is_covered(each)] or possible[:1]
        if len(likely) != 1:
            raise UnanswerableError(f'I cannot tell which day "{match[0]}" is; write it like {self.covered.last}.')
        return likely[0]

    def _complete(self, year: str | None, month: int | None, day: str | None, to: str | None = None) -> Period | None:
        """Of all the periods that fit, the one in the data that is nearest to the conversation's."""
        written = [int(year) + 2000 * (len(year) == 2)] if year else []
        fitting = []
        for a_year in written or range(self.covered.first.year, self.covered.last.year + 1):
            for a_month in range(1, 13) if month is None else [month]:
                with suppress(ValueError):
                    last = int(to or day or calendar.monthrange(a_year, a_month)[1])
                    fitting.append(Period(first=date(a_year, a_month, int(day or 1)), last=date(a_year, a_month, last)))
        near = (self.current or self.covered).last
        return min(fitting, key=lambda each: (not self._is_covered(each), abs(each.first - near)), default=None)

    def _is_covered(self, period: Period) -> bool:
        return period.first <= self.covered.last and period.last >= self.covered.first

    def _recent(self, unit: str, count: int, is_current: bool, is_beside_this: bool) -> Period:
        """Counted back from the end of the data. Beside "this week", "last week" is the one before it."""
        last, skips = self.covered.last, is_beside_this and not is_current
        if days := _UNIT_DAYS.get(unit):
            return days_of(last - timedelta((count + skips) * days - 1), count * days)
        size = _UNIT_MONTHS[unit]
        current = months_of(last, size, -((last.month - 1) % size))
        skips = skips or (current.last > last and not is_current)
        return months_of(current.first, count * size, -size * (count - 1 + skips))

    def _relative(self, rest: Remainder) -> Iterator[tuple[re.Match[str], Period]]:
        """Data that ended some time ago is asked about as on the morning after."""
        today = min(datetime.now(UTC).date(), self.covered.last + timedelta(1))
        now = self.current or days_of(self.covered.last)
        if (
            not self.current
            and rest.has("(?:day|week|month) (?:before|after)")
            and not rest.has("yesterday|today|this")
        ):
            raise UnanswerableError("No day has been named yet; say which one you mean.")
        for match in rest.take(r"(?:the )?(?:(?:previous|prior|preceding) (day|week)|(day|week) (?:before|earlier))"):
            week = (match[1] or match[2]).lower() == "week"
            yield match, days_of(now.first - timedelta(7 if week else 1), length(now) if week else 1)
        for match in rest.take(r"(?:the )?(?:(?:previous|prior|preceding) month|month (?:before|earlier))"):
            yield match, months_of(now.first, shift=-1)
        for match in rest.take(r"(?:the )?(?:(?:next|following) day|day (?:after|later))"):
            yield match, days_of(now.last + timedelta(1))
        for match in rest.take(r"yesterday|today|(?:the )?(?:latest|last|most recent) (?:day|date)"):
            yield match, days_of(today - timedelta(1) if match[0].lower() == "yesterday" else self.covered.last)
        units = "|".join(["day(?=s)", "week", "fortnight", *_UNIT_MONTHS])
        for match in rest.take(rf"(last|past|this|final) (?:([1-9]\d?|{'|'.join(COUNTS)}) )?({units})s?"):
            count = COUNTS.get(match[2].lower()) or int(match[2]) if match[2] else 1
            is_current = match[1].lower() == "this"
            yield match, self._recent(match[3].lower(), count, is_current, "this" in rest.question.lower().split())
        for match in rest.take(r"(?:that|the same) week"):
            yield match, days_of(now.first - timedelta(now.first.weekday()), 7)
        for match in rest.take(r"(?:that|the same) month"):
            yield match, months_of(now.first)
        for match in rest.take(rf"(?:last |that )?({'|'.join(_WEEKDAYS)})"):
            yield match, days_of(now.last - timedelta((now.last.weekday() - _WEEKDAYS.index(match[1].lower())) % 7))
