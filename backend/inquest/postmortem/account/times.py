"""The times in an account. People name the day and the zone once, and mean them throughout."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from inquest.postmortem.account.clocks import CLOCK, DAY, spelt_plainly
from inquest.postmortem.account.reading import Account
from inquest.sources.times import Zone, find_time

_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "five": 5, "ten": 10, "twenty": 20, "half an": 0.5}
_LENGTH = re.compile(
    rf"(?i)\b(?P<count>\d{{1,4}}(?:\.\d)?|half an|{'|'.join(_COUNTS)}) ?(?P<unit>min(?:ute)?s?|h(?:ou)?rs?|h)\b(?! ago)"
)
_OVERNIGHT = timedelta(hours=6)
_MOST_ASIDES = 8


@dataclass(frozen=True)
class ReportedTimes:
    start: datetime | None = None
    fix: datetime | None = None
    recovery: datetime | None = None
    noticed: datetime | None = None
    asides: dict[str, datetime] = field(default_factory=dict)


def start_in_words(account: Account) -> str:
    """The reported start, with its day and zone and no other word."""
    day = _day(account.symptom) or _day(account.text) or "yesterday" * ("yesterday" in account.text.lower())
    return " ".join(filter(None, [day, _start_clock(account)]))


def reported_times(account: Account, reference: datetime, zone: Zone) -> ReportedTimes:
    """A time without a day is the latest such time up to `reference`."""
    start = find_time(start_in_words(account), reference, zone) if _start_clock(account) else None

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

    noticed = later(account.noticed, _clocks(account.noticed, account), start)
    fix_clocks = _clocks(account.fix, account)
    if not fix_clocks and _LENGTH.search(account.fix) and not re.search(r"(?i)\b(?:later|after|within)\b", account.fix):
        fix = None  # As in "raised the time-out to 5 minutes".
    else:
        fix = later(account.fix, fix_clocks[-1:], noticed or start)
    recovery = later(account.recovery, _clocks(account.recovery, account), fix or start)
    lasted = " ".join(re.findall(r"(?i)\b(?:for|lasted|lasting) (.{1,30})", account.symptom))
    if start and start == noticed and " been " in account.symptom and (length := _length(lasted)):
        start, lasted = start - length, ""  # As in "paged at 03:40; it had been failing for half an hour".
    recovery = recovery or later(account.symptom, _range_end(account), None) or later(lasted, [], start)
    dated = [text for text in account.asides if CLOCK.search(spelt_plainly(text))][:_MOST_ASIDES]
    asides = {text: time for text in dated if (time := later(text, _clocks(text, account), None))}
    return ReportedTimes(start, fix, recovery, noticed, asides)


def _start_clock(account: Account) -> str:
    """Failing a time for the symptom, that of its cause, or of the alert."""
    told = (account.symptom, account.cause, account.noticed)
    return next((clock for text in told for clock in _clocks(text, account)), "")


def _range_end(account: Account) -> list[str]:
    """The second time of "from 14:05 to 14:50". Any other second time, such as that of the peak, is no end."""
    for text in map(spelt_plainly, (account.symptom, account.cause)):
        if found := re.search(r"(?i)\d.{0,30}? (?:to|and|through|until|till?) (?:about |around |~)?(?=\d)", text):
            return _clocks(text[found.end() :], account)[:1]
    return []


def _clocks(text: str, account: Account) -> list[str]:
    everywhere = list(CLOCK.finditer(spelt_plainly(account.text)))
    zone = next((clock["zone"] for clock in everywhere if clock["zone"]), "UTC" if "UTC" in account.text else "")
    halves = {clock["half"].lower() for clock in everywhere if clock["half"]}
    clocks = []
    for clock in CLOCK.finditer(spelt_plainly(text)):
        hour = int(clock["clock"].partition(":")[0])
        is_afternoon = halves == {"pm"} and 0 < hour < 10 and not clock["clock"].startswith("0")
        half = clock["half"] or "pm" * is_afternoon
        clocks.append(f"{clock['clock']}{half} {clock['zone'] or zone}".strip())
    return clocks


def _day(text: str) -> str:
    found = DAY.search(spelt_plainly(text))
    return found[0] if found else ""


def _length(text: str) -> timedelta | None:
    found = _LENGTH.search(text)
    if not found:
        return None
    count = _COUNTS.get(found["count"].lower()) or float(found["count"])
    return timedelta(minutes=count * (1 if found["unit"][0] in "mM" else 60))
