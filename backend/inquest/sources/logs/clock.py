"""Turns the time stamps of one file into epoch seconds, and remembers what it had to assume."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import repeat
from operator import attrgetter, sub
from typing import Any

import numpy as np

from inquest.sources.logs.stamps import split_stamps
from inquest.sources.times import MONTH, ZONE_HOURS, epoch_seconds, read_time

_TIME = r"\d\d?:\d\d:\d\d(?:[.,:]\d{1,9})?+"
_ZONE = rf"(?:Z| ?[+-]\d\d:?\d\d\b|[+-]\d\d\b|(?: [AP]M\b)?+(?: (?:{'|'.join(ZONE_HOURS)})\b)?+)"
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?"
STAMP = "|".join(
    (
        rf"\d{{4}}[-/.]\d\d[-/.]\d\d(?:[T _]| - |, ){_TIME}{_ZONE}",
        rf"{_WEEKDAY}{MONTH} [ \d]?\d,? (?:\d{{4}},? )?{_TIME}{_ZONE}(?: 20\d\d\b)?",
        rf"{_WEEKDAY}\d\d?[-/. ](?:{MONTH}|\d\d?)[-/. ]\d\d(?:\d\d)?(?:[ :]|, ){_TIME}{_ZONE}",
        rf"\d\d[-/.]?\d\d {_TIME}",
        r"\d{4}-\d\d-\d\d-\d\d\.\d\d\.\d\d(?:\.\d+)?",
        rf"20\d{{6}}[-T ]{_TIME}",
        r"(?:20)?\d\d[01]\d[0-3]\d[ T][0-2]\d[0-5]\d[0-5]\d(?:Z|\b)",
        r"1\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b",
        rf"\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d(?!:){_ZONE}",
        _TIME,
    )
)

_RESPELLINGS = (
    (re.compile(r"^(\d\d)[-/.]?(\d\d) (?=\d\d?:)"), r"\1/\2 "),
    (re.compile(r"^(?:20)?(\d\d)(\d\d)(\d\d) (\d\d)(\d\d)(\d\d)$"), r"20\1-\2-\3T\4:\5:\6"),
    (re.compile(r"^(\d{4}-\d\d-\d\d)-(\d\d)\.(\d\d)\.(\d\d)"), r"\1T\2:\3:\4"),
    (re.compile(r" - |_|(?<=^20\d{6})-"), " "),
)
_SLASHED_DATE = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d{2,4}")
_EPOCH_NUMBER = re.compile(r"[0-9]{10}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?")
_TIME_ALONE = re.compile(r"\d\d?:")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_SECOND = 7e9
_NO_YEAR = datetime.combine(datetime(1904, 1, 1, tzinfo=UTC), time())
_STAMP_TYPES = frozenset((str, int, float))
_MAX_REMEMBERED = 100_000


class Clock:
    def __init__(self, zone: tzinfo, reference: datetime) -> None:
        """`reference` is about when the log was written; it supplies a missing year or date."""
        self.zone, self.reference = zone, reference
        self.lacks_zone = self.lacks_year = self.lacks_date = False
        self.day_first: bool | None = None
        self.ambiguous_date: str | None = None
        self._unreadable: str | None = None
        self._known: dict[bytes, float] = {}

    def read(self, stamps: list[object]) -> list[float]:
        """NaN stands for a stamp that is missing or cannot be read."""
        try:
            return self._read_iso(stamps)
        except (TypeError, ValueError):
            written: list[Any] = stamps
        if set(map(type, stamps)) != {str}:
            written = [str(stamp) if type(stamp) in _STAMP_TYPES else "" for stamp in stamps]
        if len(self._known) > _MAX_REMEMBERED:
            self._known.clear()
        coarse, run_lengths, seconds = split_stamps(written)
        unknown = {stamp: stamp.decode() for stamp in set(coarse).difference(self._known)}
        self._settle_date_order(unknown.values())
        self._known.update({stamp: self._read_one(text) for stamp, text in unknown.items()})
        seconds += np.fromiter(map(self._known.__getitem__, coarse), float, len(coarse)).repeat(run_lengths)
        unreadable = (written[row][:40] for row in np.flatnonzero(np.isnan(seconds)) if written[row])
        self._unreadable = self._unreadable or next(unreadable, None)
        times: list[float] = seconds.tolist()
        return times

    def assumptions(self, name: str, assumed_zone: str | None) -> list[str]:
        stated = []
        if self.lacks_zone and assumed_zone:
            stated.append(f"Times in {name} name no zone and are read as {assumed_zone}; --timezone overrides that.")
        if self.lacks_date:
            stated.append(f"Times in {name} name no day and are read as on {self.reference:%Y-%m-%d}.")
        if self.lacks_year:
            stated.append(f"Times in {name} name no year and are read as in the year up to {self.reference:%B %Y}.")
        if self.ambiguous_date and self.day_first is not False:
            stated.append(f"Dates in {name} such as {self.ambiguous_date} are ambiguous and are read month first.")
        if self._unreadable:
            stated.append(f"Times in {name} such as {self._unreadable!r} cannot be read; export them as ISO 8601.")
        return stated

    def _read_iso(self, stamps: list[object]) -> list[float]:
        """The usual case, with no Python call for each stamp."""
        moments = list(map(datetime.fromisoformat, stamps))  # type: ignore[arg-type]
        if moments and str(stamps[0])[4:5] != "-":
            raise ValueError("Digits alone may be an epoch.")
        if all(map(attrgetter("tzinfo"), moments)):
            return list(map(timedelta.total_seconds, map(sub, moments, repeat(_EPOCH))))
        self.lacks_zone = True
        if self.zone is UTC:
            epoch = _EPOCH.replace(tzinfo=None)
            return list(map(timedelta.total_seconds, map(sub, moments, repeat(epoch))))
        return [moment.replace(tzinfo=moment.tzinfo or self.zone).timestamp() for moment in moments]

    def _settle_date_order(self, stamps: Iterable[str]) -> None:
        if self.day_first is not None:
            return
        guessed_earlier = self.ambiguous_date
        for date in filter(None, map(_SLASHED_DATE.match, stamps)):
            first, second = int(date[1]), int(date[2])
            if max(first, second) > 12:
                self.day_first, self.ambiguous_date = first > 12, guessed_earlier
                return
            if first != second:
                self.ambiguous_date = min(self.ambiguous_date or date[0], date[0])

    def _read_one(self, stamp: str) -> float:
        if not _EPOCH_NUMBER.fullmatch(stamp):
            return self._parse(stamp.strip())
        return epoch_seconds(float(stamp)) if 1e8 < float(stamp) < _LAST_SECOND * 1e9 else math.nan

    def _parse(self, text: str) -> float:
        if not text.isdecimal():
            for spelling, usual in _RESPELLINGS:
                text = spelling.sub(usual, text)
        moment = read_time(text, _NO_YEAR, bool(self.day_first)) if len(text) > 4 else None
        if moment is None:
            return math.nan
        if moment.tzinfo is None:
            self.lacks_zone = True
            moment = moment.replace(tzinfo=self.zone)
        if _TIME_ALONE.match(text) and moment.year == _NO_YEAR.year:
            self.lacks_date = True
            moment = datetime.combine(self.reference.astimezone(self.zone), moment.timetz())
        elif moment.year == _NO_YEAR.year:
            self.lacks_year = True
            moment = self._in_latest_year(moment)
        seconds = moment.timestamp()
        return seconds if 0 < seconds < _LAST_SECOND else math.nan

    def _in_latest_year(self, moment: datetime) -> datetime:
        latest = self.reference + timedelta(days=31)
        year = latest.year - ((moment.month, moment.day) > (latest.month, latest.day))
        return moment.replace(year=year - year % 4 if (moment.month, moment.day) == (2, 29) else year)
