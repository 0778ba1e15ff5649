"""The ways in which people write a time of day, a zone and a date."""

import re
from collections.abc import Callable
from functools import cache
from zoneinfo import available_timezones

from inquest.sources.times import MONTH, ZONE_HOURS

_known_zones = cache(available_timezones)
_REGIONS = {"ET": "New York", "CT": "Chicago", "MT": "Denver", "PT": "Los Angeles", "IST": "Kolkata", "UK": "London"}
_ZONE = rf"(?:UTC|GMT)?[+-]\d\d:?\d\d|(?:UTC|GMT)[+-]\d\d?|(?:{'|'.join(ZONE_HOURS)})\b|(?-i:[A-Z][a-z]+/[A-Z]\w+)"
CLOCK = re.compile(
    r"(?<![\d.])(?<!\d:)(?P<clock>(?:[01]?\d|2[0-3])(?::[0-5]\d(?::\d\d)?(?:\.\d+)?(?!\d)|(?= ?[ap]m\b)))"
    rf"(?: ?(?P<half>[ap]m)\b)?(?: ?\(?(?P<zone>{_ZONE}))?",
    re.IGNORECASE,
)
_MONTH = rf"(?!(?-i:may)){MONTH}(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
DAY = re.compile(
    rf"\b\d{{4}}-\d\d-\d\d|(?<![:.\d])\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}(?:,? 20\d\d\b)?"
    rf"|\b{_MONTH} \d\d?(?:st|nd|rd|th)?\b(?!:)(?:,? 20\d\d\b)?",
    re.IGNORECASE,
)
_HOURS = "twelve one two three four five six seven eight nine ten eleven".split()
_MINUTES = {"five": 5, "ten": 10, "quarter": 15, "twenty": 20, "twenty-five": 25, "half": 30}
_HOUR = rf"(?<![:.])(?P<hour>{'|'.join(_HOURS)}|[01]?\d|2[0-3])\b(?![:.]\d| ?(?:min|h|sec|%))"
_FOUR_DIGITS = r"(?!202\d\b(?! UTC))([01]\d|2[0-3])([0-5]\d)"
_NO_UNIT = rf"(?=$|[,;)]|\.(?!\d)| (?:{_ZONE}|(?:and|on|to|till?|until|when|after|because|which)\b))"


def _spoken(time: re.Match[str]) -> str:
    hour = int(time["hour"]) if time["hour"].isdigit() else _HOURS.index(time["hour"].lower()) or 12
    minutes = _MINUTES.get((time.groupdict().get("minutes") or "").lower(), 0)
    hour, minute = divmod(hour * 60 + (-minutes if " to " in time[0] else minutes), 60)
    return f"{hour % 24}:{minute:02}"


_SPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (rf"\b(?P<minutes>{'|'.join(_MINUTES)}) (?:past|to) {_HOUR}", _spoken),
    (rf"\b{_HOUR}(?: o['’]?clock|(?= (?:in the|this) (?:morning|afternoon|evening)))", _spoken),
    (r"(?<=:\d\d) (?:in the|this|yesterday) (?:afternoon|evening)", "pm"),
    (r"\b([ap])\.m\.?", r"\1m"),
    (r"\b(?:noon|midday)\b", "12:00"),
    (r"\bmidnight\b", "00:00"),
    (r"\b(\d\d?)h([0-5]\d)\b", r"\1:\2"),
    (r"(?<![\d.])(\d\d?)\.([0-5]\d)(?= ?(?:[ap]m|UTC|GMT|CES?T|BST)\b)", r"\1:\2"),
    (r"\b(at|by|from|since|around|until) ([01]?\d|2[0-3])\.([0-5]\d)\b(?!\.\d| ?[%s])", r"\1 \2:\3"),
    (r"\b(at|from|since|around|about|after|until) ([01]?\d|2[0-3])(?= (?:UTC|GMT|today)\b|[;,] |\.?$)", r"\1 \2:00"),
    (rf"(?<![\w:.-]){_FOUR_DIGITS} ?(?:[-–]|to) ?{_FOUR_DIGITS}{_NO_UNIT}", r"\1:\2 to \3:\4"),
    (rf"(?<![\w:.-]){_FOUR_DIGITS}(?= ?(?:Z|UTC|GMT|hrs)\b)", r"\1:\2"),
    (rf"(\b(?:at|by|from|since|around|until|till?|(?:roll)?back) |[~@] ?){_FOUR_DIGITS}{_NO_UNIT}", r"\1\2:\3"),
    (r"(?<![T\d])(?<!\d:)(\d\d?:\d\d) ?(?:->|[-–→]) ?(?=\d\d?:\d\d)", r"\1 to "),
    (r"\b(\d\d?)\.(\d\d?)\.(20\d\d)\b", lambda day: f"{day[3]}-{day[2]:0>2}-{day[1]:0>2}"),
    (r"\b(20\d\d)/(\d\d)/(\d\d)\b", r"\1-\2-\3"),
    (r"\b(\d\d?(?::\d\d)?) ?[-–] ?(?=\d\d?(?::\d\d)? ?[ap]m)", r"\1 to "),
    (r"(?<=[\dm]) (?:Eastern|Central|Mountain|Pacific)(?: time)?", lambda zone: f" {zone[0][1].upper()}T"),
    (r"(?<=[\dm]) ([A-Z][a-z]+(?: York| Angeles)?) time\b", lambda city: f" {_zone_of(city[1])}"),
    (r"(?<=[\dm]) (?-i:([ECMP]T|IST|UK))\b", lambda zone: f" {_zone_of(_REGIONS[zone[1]])}"),
)


def spelt_plainly(text: str) -> str:
    """So that CLOCK and DAY find its times."""
    for pattern, plain in _SPELLINGS:
        text = re.sub(pattern, plain, text, flags=re.IGNORECASE)
    return text


def minutes_on_the_dial(text: str) -> int | None:
    """Of its first time, on twelve hours, since people say "pm" once at most."""
    found = CLOCK.search(spelt_plainly(text))
    if not found:
        return None
    hour, _, rest = found["clock"].partition(":")
    return int(hour) % 12 * 60 + int(rest[:2] or 0)


def _zone_of(city: str) -> str:
    ending = f"/{city.title().replace(' ', '_')}"
    return min((zone for zone in _known_zones() if zone.endswith(ending)), default="")
