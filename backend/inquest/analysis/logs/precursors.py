"""Lines of a familiar pattern that were unusual just before the trouble: a heavy job's start, an outsized input."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from inquest.analysis.logs.contrast import role_of
from inquest.analysis.logs.groups import Group
from inquest.analysis.logs.index import LogIndex
from inquest.analysis.logs.values import evenly
from inquest.domain.logs import LogRecord, Precursor
from inquest.domain.masking import mask

_LEAD_SECONDS = 600
_LAG_SECONDS = 60
_BUSIEST = 200
_MOST_READ = 3000
_BASELINE_SAMPLE = 100
_LEAST_BASELINE = 10
_OUTSIZED_BY = 20
_LEAST_OUTSIZED = 100_000
_LAUNCH = re.compile(r"(?i)\bCMD\b|\b(?:start(?:ing|ed)|running|launch\w+|executing)\b|\bstatement:")
_HEAVY = re.compile(
    r"(?i)backup|dump\b|vacuum|reindex|rsync|backfill|compaction|rebalanc|\betl\b|bulk|nightly|full.?(?:scan|sync)"
    r"|export|archiv|rebuild|clamscan|updatedb|alter table|create index|lock table"
)
_SIZE = re.compile(r"(?i)\b(\w*(?:size|bytes|length|rows|items)\w*)\"?[=: ]+\"?(\d+)\b|\b(\d+) (bytes|rows|items)\b")
_SENDER = re.compile(r"\bfrom \"?([\w@][\w.@-]*\w)")


def find_precursors(index: LogIndex, groups: list[Group], onset: float) -> list[Precursor]:
    notices = sorted((group for group in groups if not group.template.gravity), key=lambda group: -len(group.rows))
    jobs = [job for group in notices if _LAUNCH.search(group.template.text) for job in _jobs(index, group, onset)]
    outsized = [found for group in notices[:_BUSIEST] if (found := _outsized(index, group, onset))]
    return jobs[:3] + outsized[:3]


def _jobs(index: LogIndex, group: Group, onset: float) -> Iterator[Precursor]:
    """One that also ran while all was well is not the difference."""
    first, last = np.searchsorted(group.times, [onset - _LEAD_SECONDS, onset + _LAG_SECONDS])
    heavy = [record for record in map(index.record, group.rows[first:last][:_BASELINE_SAMPLE]) if _is_heavy(record)]
    seen = {_gist(index.record(row)) for row in group.rows[:first][-_MOST_READ:]} if heavy else set()
    for record in heavy:
        if _gist(record) not in seen:
            seen.add(_gist(record))
            yield Precursor(kind="job", what=mask(record.message.partition("\n")[0])[:200], example=record)


def _is_heavy(record: LogRecord) -> bool:
    return _HEAVY.search(record.message) is not None


def _gist(record: LogRecord) -> str:
    return re.sub(r"\d+", "", record.message)


def _outsized(index: LogIndex, group: Group, onset: float) -> Precursor | None:
    first, middle = np.searchsorted(group.times, [onset - _LEAD_SECONDS, onset])
    if first < _LEAST_BASELINE or not (sizes := _sizes(index.record(group.rows[0]))):
        return None
    baseline = [_sizes(index.record(row)) for row in evenly(group.rows[:first], _BASELINE_SAMPLE)]
    nearest = group.rows[max(first, middle - _MOST_READ // 2) :][:_MOST_READ]
    records = [record for record in map(index.record, nearest) if record.time]
    measured = list(map(_sizes, records))
    for name in sizes:
        usual = max(earlier.get(name, 0) for earlier in baseline)
        limit = max(usual * _OUTSIZED_BY, _LEAST_OUTSIZED)
        large = [record for record, its in zip(records, measured, strict=True) if its.get(name, 0) > limit]
        if large:
            most = max(its.get(name, 0) for its in measured)
            what = f"{name} up to {most:,}, against at most {usual:,} before"
            return Precursor(kind="outsized", what=what, example=large[0], count=len(large), sender=_sender(large))
    return None


def _sizes(record: LogRecord) -> dict[str, int]:
    found = _SIZE.findall(record.raw[:2000] or record.message)
    return {name or unit: int((after or before)[:18]) for name, after, before, unit in found}


def _sender(records: list[LogRecord]) -> str | None:
    names: Counter[str] = Counter()
    for record in records:
        fields = [str(value) for field, value in record.fields.items() if role_of(field) == "sender"]
        names.update(dict.fromkeys(fields + _SENDER.findall(record.message), 1))
    return next((mask(name)[:120] for name, count in names.most_common(1) if count >= 0.8 * len(records)), None)
