"""Reads times as machines and people write them. Every result is in UTC."""

import re
import warnings
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from inquest.domain.errors import BadInputError

Zone = str | tzinfo | None
"""Where a time that names no zone was written; UTC if None."""

MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
# Abbreviations with several meanings, such as IST and CST, are left out.
ZONE_HOURS = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "SGT": 8,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?([0-5]\d)?")
_EPOCH = re.compile(r"\d{9,19}(?:[.,]\d+)?|\d\.\d+[eE]\+?\d\d?")
_YEAR_FIRST = re.compile(r"\d{4}\D|\d{8}")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d{2,4}")
_ZONE_NAME = rf"(?:UTC|GMT)?[+-]\d\d:?\d\d|(?:UTC|GMT)[+-]\d\d?|(?:{'|'.join(ZONE_HOURS)})\b|[A-Z][a-z]+/[A-Z]\w+"
_CLOCK = re.compile(
    r"(?<![\d:.])(?P<hour>[01]?\d|2[0-3])(?=:[0-5]\d(?!\d)| ?[ap]m\b)(?::(?P<minute>\d\d))?(?::(?P<second>[0-5]\d)"
    rf"(?:\.\d+)?)?(?: ?(?P<half>[ap]m)\b)?(?: ?(?P<zone>{_ZONE_NAME}))?",
    re.IGNORECASE,
)
_MONTH_WORD = rf"(?!(?-i:may)){MONTH}(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DATE = re.compile(
    rf"\b\d{{4}}-\d\d-\d\d|\b(?:\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH_WORD}|{_MONTH_WORD} \d\d?(?:st|nd|rd|th)?\b(?!:))"
    r"(?:,? 20\d\d\b)?",
    re.IGNORECASE,
)
_AGO = re.compile(
    r"\b(?:(?P<last>last|past) )?(?P<count>\d{1,4}|an?|half an)? ?(?<![a-z])(?P<unit>min(?:ute)?|h(?:ou)?r|h|day)s?\b"
    r"(?(last)| ago)",
    re.IGNORECASE,
)


def zone_named(zone: Zone) -> tzinfo:
    if not isinstance(zone, str):
        return zone or UTC
    try:
        if offset := _OFFSET.fullmatch(zone.upper()):
            sign, hours, minutes = offset.groups("0")
            return timezone(int(f"{sign}1") * timedelta(hours=int(hours), minutes=int(minutes)))
        return ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        if zone.upper() in ZONE_HOURS:
            return timezone(timedelta(hours=ZONE_HOURS[zone.upper()]))
        raise BadInputError(f"{zone!r} is not a time zone; use a name like Europe/Berlin, or +02:00.") from None


def epoch_seconds(number: float) -> float:
    """An epoch in seconds, milliseconds, microseconds or nanoseconds, told apart by its size."""
    for unit in (1, 1e3, 1e6):
        if number < 1e11 * unit:
            return number / unit
    return number / 1e9


def read_time(text: str, default: datetime, day_first: bool = False) -> datetime | None:
    """The time as written, with no zone unless it names one; `default` gives the parts that are missing."""
    try:
        if _EPOCH.fullmatch(text) and not (len(text) == 14 and text.startswith("20")):
            return datetime.fromtimestamp(epoch_seconds(float(text.replace(",", "."))), UTC)
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _read_loosely(text, default, day_first)
    except (ValueError, OverflowError, OSError):
        return None


def parse_time(text: str, zone: Zone = None, reference: datetime | None = None) -> datetime:
    """A whole text as a time. A missing date or year is that of `reference`, by default now."""
    home = zone_named(zone)
    midnight = datetime.combine((reference or datetime.now(UTC)).astimezone(home).date(), time())
    text = text.strip()
    moment = None if len(text) < 4 or len(text) > 80 else read_time(text, midnight)
    if moment is None or not 1 < moment.year < 9999:
        raise BadInputError(f"{text[:80]!r} is not a time; write it like 2025-03-14T09:30:00Z.")
    return moment.replace(tzinfo=moment.tzinfo or home).astimezone(UTC)


def find_time(description: str, reference: datetime | None = None, zone: Zone = None) -> datetime | None:
    """The first time that a sentence names. What it leaves out makes it the latest such time up to `reference`."""
    reference = reference or datetime.now(UTC)
    clock, date = _CLOCK.search(description), _DATE.search(description)
    if not clock and not date:
        return _time_ago(description, reference)
    try:
        home = zone_named(clock["zone"] if clock and clock["zone"] else zone)
    except BadInputError:
        home = zone_named(zone)
    today = datetime.combine(reference.astimezone(home).date(), time())
    day = read_time(date[0], today) if date else today - timedelta(days="yesterday" in description.lower())
    if day is None:
        return None
    moment = datetime.combine(day.date(), _time_of_day(clock) if clock else time(), home)
    if not date and moment > reference + timedelta(hours=6):
        moment -= timedelta(days=1)
    elif date and not re.search(r"\d{4}", date[0]) and moment > reference + timedelta(days=31):
        moment = moment.replace(year=moment.year - 1, day=min(moment.day, 28 if moment.month == 2 else 31))
    return moment.astimezone(UTC)


def format_time(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else "an unknown time"


def _read_loosely(text: str, default: datetime, day_first: bool) -> datetime:
    from dateutil import parser

    text = re.sub(r"(?<=/\d{4}):", " ", text)
    # dateutil reads UTC+2 as POSIX does, two hours behind; people mean ahead.
    text = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text)
    text = re.sub(r"(?<=[+-]\d{4}) [A-Z]{3,4}\b.*", "", text)
    day_first = bool(_DOTTED_DATE.match(text)) or (day_first and not _YEAR_FIRST.match(text))
    with warnings.catch_warnings(action="ignore"):
        offsets = {name: hours * 3600 for name, hours in ZONE_HOURS.items()}
        moment = parser.parse(text, default=default, dayfirst=day_first, tzinfos=offsets)
    moment.utcoffset()  # Raises ValueError for an impossible offset.
    return moment


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "pm" else 0)
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))


def _time_ago(description: str, reference: datetime) -> datetime | None:
    found = _AGO.search(description)
    if not found:
        return None
    word = (found["count"] or "a").lower()
    count = float(word) if word.isdigit() else 0.5 if word.startswith("half") else 1
    minutes = {"m": 1, "h": 60, "d": 1440}[found["unit"][0].lower()]
    return (reference - timedelta(minutes=count * minutes)).astimezone(UTC)
