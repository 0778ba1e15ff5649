"""Notices logs that were written in local time, when the engineer's time falls outside them."""

import math
from datetime import datetime

from inquest.analysis.logs.groups import groups_of, span_of
from inquest.analysis.logs.index import LogIndex
from inquest.analysis.logs.onset import find_onset
from inquest.analysis.logs.traffic import Traffic

_OFFSET_HOURS = (*range(-10, 0), *range(1, 14), 5.5, 9.5)
_TOLERANCE_SECONDS = 200


def line_up(index: LogIndex, since: datetime) -> None:
    """Move the logs' times if their own onset is the reported one but for a time zone's offset."""
    whole = span_of(index.columns, math.inf)
    if not index.lacks_zone or whole.start <= since.timestamp() <= whole.end:
        return
    onset = find_onset(groups_of(index, math.inf), Traffic(index, math.inf), whole)
    for hours in _OFFSET_HOURS:
        if onset and abs(onset - 3600 * hours - since.timestamp()) <= _TOLERANCE_SECONDS:
            index.assume_offset(hours, "which puts the start of their trouble at the reported time")
