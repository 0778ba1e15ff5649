"""The hours that a question names."""

import re

from inquest.ask.reading.remainder import Remainder, UnanswerableError

_PARTS_OF_THE_DAY = {
    "morning": (6, 12),
    "lunch": (12, 14),
    "afternoon": (12, 17),
    "evening": (17, 22),
    "night": (22, 6),
}
_IN_DIGITS = {"noon": "12pm", "midday": "12:00 ", "midnight": "00:00:00"}
"""Each is as long as its word, so that the positions in the question hold."""
_CLOCK = r"(\d\d?)(?:(?:[:.h]|(?=\d\d ?h))([0-5]\d))?(?::\d\d)? ?(?:([ap])\.?m\b\.?|(o'clock|h|hrs?|hours?)\b)?"
_SLOT = r"(?: ?(?:time )?(?:slot|window))?"
_RANGE = rf"(between |from )?{_CLOCK} ?(?:-|–|to|and|until|till|through) ?{_CLOCK}"


def take_hours(rest: Remainder, notes: str) -> list[int]:
    """A range stops before its end: 18:00 to 21:00 is three hours. `notes` may say when a morning or an evening is."""
    parts = [
        found[1].lower() for found in rest.take(rf"(?:late (?=night))?({'|'.join(_PARTS_OF_THE_DAY)})(?:s| ?time)?")
    ]
    parts += ["morning"] * bool(rest.take(r"(?<=the )a\.?m\.? hours"))
    # "Ten at night" is 22:00, but "two at night" is not 14:00.
    late_from = 12 if not parts or parts[0] == "morning" else 6 if parts[0] == "night" else 0
    hours: list[int] = []
    rest.text = re.sub(r"(?i)\b(?:noon|midday|midnight)\b", lambda word: _IN_DIGITS[word[0].lower()], rest.text)
    for found in re.finditer(rf"(?i)(?<![\w:]){_RANGE}", rest.text):
        if any(found.group(1, 3, 4, 5, 7, 8, 9)):
            rest.blank(*found.span())
            end = _hour(found[6], found[8], late_from)
            start = _hour(found[2], found[4] or found[8], late_from)
            start -= 12 * (not found[4] and bool(found[8]) and start > end and start >= 12)
            is_list = " and " in found[0].lower() and not found[1]
            includes_end = int(found[7] or 0) > 0 or "through" in found[0].lower()
            hours += [start, end] if is_list else _span(start, end + includes_end)
    for found in re.finditer(
        rf"(?i)(?:\b(at|around|hour|after|before|since|until) )?(?<![\w:.]){_CLOCK}{_SLOT}(?!\w)", rest.text
    ):
        is_a_length = (found[5] or "").lower() == "hours" and not found[1]
        if (any(found.group(3, 4, 5)) and not is_a_length) or (found[1] or "").lower() in ("at", "around", "hour"):
            rest.blank(*found.span())
            hour, word = _hour(found[2], found[4], late_from), (found[1] or "").lower()
            hours += (
                range(hour, 24)
                if word in ("after", "since")
                else range(hour)
                if word in ("before", "until")
                else [hour]
            )
    return list(dict.fromkeys(hours or [hour for part in parts for hour in _part_of_the_day(part, notes)]))


def describe_hours(hours: list[int]) -> str:
    if len(hours) > 1 and hours == _span(hours[0], hours[-1] + 1):
        return f"from {hours[0]:02}:00 to {hours[-1]:02}:59"
    return f"at {', '.join(f'{hour:02}:00' for hour in hours)}"


def _hour(digits: str, half: str | None, late_from: int) -> int:
    hour = int(digits)
    if hour > 24:
        raise UnanswerableError(f"A day has no hour {hour}.")
    if half:
        return hour % 12 + 12 * (half.lower() == "p")
    return hour + 12 if late_from <= hour < 12 and not digits.startswith("0") else hour % 24


def _span(start: int, end: int) -> list[int]:
    return [hour % 24 for hour in range(start, end if end > start else end + 24)]


def _part_of_the_day(part: str, notes: str) -> list[int]:
    stated = re.search(rf"(?i)\b{part}\b[^.\d\n]{{0,25}}(\d\d?):\d\d ?(?:-|–|to|and) ?(\d\d?):(\d\d)", notes)
    if stated:
        return _span(int(stated[1]) % 24, int(stated[2]) % 24 + (stated[3] != "00"))
    return _span(*_PARTS_OF_THE_DAY[part])
