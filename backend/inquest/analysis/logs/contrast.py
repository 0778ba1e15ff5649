"""What the records that went wrong have in common, and the others lack: one host, one upstream, one tenant."""

import re
from collections import Counter, defaultdict

from inquest.analysis.logs.columns import Rows
from inquest.analysis.logs.hosts import SOURCE_PLACE
from inquest.analysis.logs.index import LogIndex
from inquest.analysis.logs.values import evenly
from inquest.analysis.telemetry.findings import surprise
from inquest.domain.logs import Concentration, Role
from inquest.domain.masking import mask

_ROLES: dict[Role, str] = {
    "upstream": r"upstream(_?(addr|host|name|cluster))?|backend|peer|target|dependency|(remote|db)_?host|replica|shard"
    r"|serviceaddr",
    "host": r"host|node(_?name)?|zone|az|region|dc|datacenter",
    "sender": r"(tenant|customer|merchant|account|org|user|client|app)(_?(id|name))?|sender|producer|publisher|caller"
    r"|(http_)?user_?agent",
}
_FIELD = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items()), re.IGNORECASE)
_SAMPLE = 100
_LEAST_RECORDS = 8
_FEW = 0.7
_BEYOND_CHANCE = 7.0


def role_of(field: str) -> Role | None:
    found = _FIELD.fullmatch(field.rpartition(".")[2])
    return next(role for role in _ROLES if found[role]) if found else None


def concentration(index: LogIndex, rows: Rows, others: Rows, most: float = 0.85) -> Concentration | None:
    """The value that best tells `rows`, of which the share `most` must have it, from `others`."""
    if min(len(rows), len(others)) < _LEAST_RECORDS:
        return None
    found, sampled = [], min(len(rows), _SAMPLE)
    common = {key: hits for key, hits in _values(index, rows).items() if max(hits.values()) >= most * sampled}
    usual = _values(index, others) if common else {}
    for (role, field), counts in common.items():
        [(value, hits)] = counts.most_common(1)
        elsewhere = usual.get((role, field), Counter())
        if elsewhere.total() < _LEAST_RECORDS or mask(f"{field}={value}") != f"{field}={value}":
            continue
        share = elsewhere[value] / elsewhere.total()
        if share <= _FEW * most and surprise(hits, sampled, max(share, 1 / elsewhere.total())) >= _BEYOND_CHANCE:
            found.append(Concentration(role=role, field=field, value=value, share=hits / sampled, usual_share=share))
    return max(found, key=lambda one: one.share - one.usual_share, default=None)


def _values(index: LogIndex, rows: Rows) -> dict[tuple[Role, str], Counter[str]]:
    counts: defaultdict[tuple[Role, str], Counter[str]] = defaultdict(Counter)
    for row in evenly(rows, _SAMPLE):
        for field, value in index.record(row).fields.items():
            # Go's loggers give the line that logged as the `caller`.
            is_name = isinstance(value, str | int) and value not in ("", "-") and not SOURCE_PLACE.search(str(value))
            if is_name and (role := role_of(field)):
                counts[role, field][str(value)[:120]] += 1
    return counts
