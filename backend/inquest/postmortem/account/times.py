"""The times in an account. People name the day and the zone once, and mean them throughout."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from inquest.postmortem.account.reading import Account
from inquest.sources.times import MONTH, ZONE_HOURS, Zone, find_time

_US_ZONES = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
_ZONE = rf"(?:UTC|GMT)?[+-]\d\d:?\d\d|(?:UTC|GMT)[+-]\d\d?|(?:{'|'.join(ZONE_HOURS)})\b|(?-i:[A-Z][a-z]+/[A-Z]\w+)"
_CLOCK = re.compile(
    r"(?<![\d.])(?<!\d:)(?P<clock>(?:[01]?\d|2[0-3])(?::[0-5]\d(?::\d\d)?(?:\.\d+)?(?!\d)|(?= ?[ap]m\b)))"
    rf"(?: ?(?P<half>[ap]m)\b)?(?: ?\(?(?P<zone>{_ZONE}))?",
    re.IGNORECASE,
)
_MONTH = rf"(?!(?-i:may)){MONTH}(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DAY = re.compile(
    rf"\b\d{{4}}-\d\d-\d\d|(?<![:.\d])\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}(?:,? 20\d\d\b)?"
    rf"|\b{_MONTH} \d\d?(?:st|nd|rd|th)?\b(?!:)(?:,? 20\d\d\b)?",
    re.IGNORECASE,
)
_SPELLINGS = (
    (r"\b([ap])\.m\.?", r"\1m"),
    (r"\b(?:noon|midday)\b", "12:00"),
    (r"\bmidnight\b", "00:00"),
    (r"\b(\d\d?)h([0-5]\d)\b", r"\1:\2"),
    (r"(?<![\d.])(\d\d?)\.([0-5]\d)(?= ?(?:[ap]m|UTC|GMT|CES?T|BST)\b)", r"\1:\2"),
    (r"(?<![\w:.-])([01]\d|2[0-3])([0-5]\d)(?= ?(?:Z|UTC|GMT|hrs)\b)", r"\1:\2"),
    (r"(?<![T\d])(?<!\d:)(\d\d?:\d\d) ?[-–] ?(?=\d\d?:\d\d)", r"\1 to "),
    (r"\b(\d\d?)\.(\d\d?)\.(20\d\d)\b", lambda day: f"{day[3]}-{day[2]:0>2}-{day[1]:0>2}"),
    (r"\b(20\d\d)/(\d\d)/(\d\d)\b", r"\1-\2-\3"),
    (r"(?<=[\dm]) (?-i:([ECMP]T))\b", lambda zone: f" {_US_ZONES[zone[1]]}"),
)
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "five": 5, "ten": 10, "twenty": 20, "half an": 0.5}
_LENGTH = re.compile(
    rf"(?i)\b(?P<count>\d{{1,4}}(?:\.\d)?|half an|{'|'.join(_COUNTS)}) ?(?P<unit>min(?:ute)?s?|h(?:ou)?rs?|h)\b(?! ago)"
)
_OVERNIGHT = timedelta(hours=6)


@dataclass(frozen=True)
class ReportedTimes:
    start: datetime | None = None
    fix: datetime | None = None
    recovery: datetime | None = None
    noticed: datetime | None = None


def start_in_words(account: Account) -> str:
    """The reported start, with its day and zone and no other word."""
    clocks = _clocks(account.symptom, account) or _clocks(account.cause, account)
    day = _day(account.symptom) or _day(account.text) or "yesterday" * ("yesterday" in account.text.lower())
    return " ".join(filter(None, [day, *clocks[:1]]))


def reported_times(account: Account, reference: datetime, zone: Zone) -> ReportedTimes:
    """A time without a day is the latest such time up to `reference`."""
    during = _clocks(account.symptom, account)
    start = find_time(start_in_words(account), reference, zone) if during or _clocks(account.cause, account) else None

    def later(text: str, clocks: list[str], after: datetime | None) -> datetime | None:
        if not clocks:
            length = _length(text)
            return after + length if after and length else None
        if day := _day(text) if text != account.symptom else "":
            return find_time(f"{day} {clocks[0]}", reference, zone)
        if start is None:
            return find_time(f"{_day(account.text)} {clocks[0]}", reference, zone)
        moment = find_time(clocks[0], start, zone)
        while moment and moment < start - _OVERNIGHT:
            moment += timedelta(days=1)
        return moment

    fix = later(account.fix, _clocks(account.fix, account)[-1:], start)
    recovery = later(account.recovery, _clocks(account.recovery, account), fix or start)
    lasted = " ".join(re.findall(r"(?i)\b(?:for|lasted|lasting) (.{1,30})", account.symptom))
    recovery = recovery or later(account.symptom, during[1:2], None) or later(lasted, [], start)
    return ReportedTimes(start, fix, recovery, later(account.noticed, _clocks(account.noticed, account), start))


def _spelt_plainly(text: str) -> str:
    for pattern, plain in _SPELLINGS:
        text = re.sub(pattern, plain, text, flags=re.IGNORECASE)
    return text


def _clocks(text: str, account: Account) -> list[str]:
    everywhere = list(_CLOCK.finditer(_spelt_plainly(account.text)))
    zone = next((clock["zone"] for clock in everywhere if clock["zone"]), "UTC" if "UTC" in account.text else "")
    halves = {clock["half"].lower() for clock in everywhere if clock["half"]}
    clocks = []
    for clock in _CLOCK.finditer(_spelt_plainly(text)):
        hour = int(clock["clock"].partition(":")[0])
        is_afternoon = halves == {"pm"} and 0 < hour < 10
        half = clock["half"] or "pm" * is_afternoon
        clocks.append(f"{clock['clock']}{half} {clock['zone'] or zone}".strip())
    return clocks


def _day(text: str) -> str:
    found = _DAY.search(_spelt_plainly(text))
    return found[0] if found else ""


def _length(text: str) -> timedelta | None:
    found = _LENGTH.search(text)
    if not found:
        return None
    count = _COUNTS.get(found["count"].lower()) or float(found["count"])
    return timedelta(minutes=count * (1 if found["unit"][0] in "mM" else 60))
