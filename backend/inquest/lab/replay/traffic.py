"""Groups log records into the requests and jobs that wrote them, and finds what led up to each."""

import dataclasses
import itertools
import re
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from inquest.analysis.logs.index import LogIndex
from inquest.domain.logs import LogRecord
from inquest.lab.replay import inputs
from inquest.lab.replay.probe.clues import Occurrence, Request, is_id, is_id_key
from inquest.lab.replay.probe.payloads import positions

RECORDS_EACH_SIDE = 3000
MAX_LEAD_UP = 4
_SAME_MOMENT = timedelta(seconds=2)
_LONGEST_UNIT = 30


@dataclass
class Unit:
    """The records of one request or job."""

    records: list[LogRecord] = field(default_factory=list)

    @cached_property
    def request(self) -> Request | None:
        named = [request for request in map(inputs.request_of, self.records) if request]
        if not named:
            return None
        request = max(named, key=lambda each: (each.status is not None, len(each.path)))
        request.headers = {name: value for each in named for name, value in each.headers.items()}
        bodies = [body for body in map(inputs.body_of, self.records) if body is not None]
        request.body = bodies[0] if bodies and request.method != "GET" else None
        request.values = self.values
        return request

    @cached_property
    def values(self) -> dict[str, Any]:
        """Where two records name the same thing, the earlier holds the input and the later a result."""
        return {key: value for record in reversed(self.records) for key, value in inputs.values_of(record).items()}

    @cached_property
    def ids(self) -> set[str]:
        return _ids(self.request, self.values)

    @property
    def time(self) -> datetime | None:
        return self.records[0].time


class Traffic:
    """What was served around one moment."""

    def __init__(self, index: LogIndex, moment: datetime | None) -> None:
        self.units = _units(_records_around(index, moment))
        self._position = {
            (record.source, record.line): i for i, unit in enumerate(self.units) for record in unit.records
        }

    @cached_property
    def _by_id(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for position, unit in enumerate(self.units):
            for name in unit.ids if unit.request else ():
                found[name].append(position)
        return found

    def position_of(self, record: LogRecord) -> int | None:
        return self._position.get((record.source, record.line))

    def occurrence(self, position: int, record: LogRecord | None = None) -> Occurrence:
        """The inputs of a unit. A batch job logs many items, so what the record itself names comes first."""
        unit = self.units[position]
        records = _about(record, unit.records) if record else unit.records[::-1]
        values = dict(unit.values)
        for each in reversed(records[:1] if unit.request else records) if record else ():
            values |= inputs.values_of(each)
        payloads = [payload for each in records for payload in inputs.payloads_of(each)]
        arguments = next(filter(None, map(inputs.arguments_of, records)), [])
        argv = next(filter(None, map(inputs.argv_of, [*records, *self._just_before(position)])), [])
        request = unit.request and dataclasses.replace(unit.request, values=values)
        lead_up, is_repeat = self._lead_up(position, _ids(request, values))
        return Occurrence(request, lead_up, values, payloads, argv, arguments, is_repeat)

    def background(self, position: int) -> list[Occurrence]:
        """The latest request of each endpoint and status. Refusals come first: their paths forget to clean up."""
        latest: dict[tuple[str, int], int] = {}
        for earlier in range(position - 1, max(-1, position - 500), -1):
            if request := self.units[earlier].request:
                latest.setdefault((request.endpoint, request.status or 0), earlier)
        kinds = sorted(latest, key=lambda kind: (kind[1] == 404 and "*" not in kind[0], kind[1] < 400))
        return [self.occurrence(latest[kind]) for kind in kinds[:10]]

    def _just_before(self, position: int) -> Iterable[LogRecord]:
        units = self.units[max(0, position - 5) : position][::-1]
        return (record for unit in units for record in unit.records if not unit.request)

    def _lead_up(self, position: int, ids: set[str]) -> tuple[list[Request], bool]:
        """The writes that share an id with it. One that very many share, such as a tenant's, says nothing."""
        own = self.units[position].request
        telling = [name for name in ids if len(self._by_id.get(name, ())) <= max(12, len(self.units) // 50)]
        sharing = sorted({each for name in telling for each in self._by_id.get(name, ())} - {position})
        earlier = [each for each in sharing if each < position or self._lost_a_race_to(position, each)]
        requests = [request for each in earlier if (request := self.units[each].request) and request.method != "GET"]
        repeats = [each for each in requests if own and _is_repeat(each, own)]
        writes = [each for each in requests if (each.status or 200) < 400 and each not in repeats]
        if own and own.method == "POST" and "*" not in own.endpoint:
            writes = [each for each in writes if each.endpoint != own.endpoint]
        creator = (
            self._unnamed_creator(position) if own and not any("*" not in each.endpoint for each in writes) else []
        )
        writes = [*creator, *writes]
        return writes[:1] + writes[1:][1 - MAX_LEAD_UP :], any((each.status or 200) < 400 for each in repeats)

    def _lost_a_race_to(self, position: int, later: int) -> bool:
        """A request is logged when it ends, so a conflict may stand before the request that it conflicted with."""
        own, other = self.units[position], self.units[later]
        return bool(own.request and own.request.status == 409 and _is_close(own.records[-1], other.records[-1]))

    def _unnamed_creator(self, position: int) -> list[Request]:
        """An access log does not say which id a POST made; the last POST to the collection is the best guess."""
        own = self.units[position].request
        collection = own.endpoint.partition(" ")[2].partition("/*")[0] if own and "*" in own.endpoint else None
        for unit in reversed(self.units[max(0, position - 200) : position]) if collection else ():
            request = unit.request
            if request and request.adds_to == collection and (request.status or 200) < 400:
                return [request]
        return []


def _about(record: LogRecord, records: list[LogRecord]) -> list[LogRecord]:
    """It and those before it: first those that name the same id, and otherwise the nearest first."""
    ids = set(re.findall(r"(?=[\w-]*\d)[\w-]{4,}", str(inputs.values_of(record))))
    earlier = records[: records.index(record)][::-1]
    return [record, *sorted(earlier, key=lambda each: not ids & set(re.findall(r"[\w-]+", each.raw)))]


def _records_around(index: LogIndex, moment: datetime | None) -> list[LogRecord]:
    """A bounded stretch of a log of any size. Without a moment, its end."""
    end = moment or max((each.end for each in index.coverage() if each.end), default=None)
    if end is None:
        return list(itertools.islice(index.records(), 2 * RECORDS_EACH_SIDE))
    until = end - timedelta(microseconds=1)
    count, _ = index.search(until=until, limit=0)
    _, before = index.search(until=until, limit=RECORDS_EACH_SIDE, offset=max(0, count - RECORDS_EACH_SIDE))
    known = {(record.source, record.line) for record in before}
    after = itertools.islice(index.records(since=until), RECORDS_EACH_SIDE)
    return [*before, *(record for record in after if (record.source, record.line) not in known)]


def _units(records: list[LogRecord]) -> list[Unit]:
    """By trace id if there is one. Otherwise a request's records end with its access line, and a job's are close."""
    units: list[Unit] = []
    traced: dict[str, Unit] = {}
    loose: deque[LogRecord] = deque()

    def close(count: int) -> None:
        units.append(Unit([loose.popleft() for _ in range(count)]))

    for record in records:
        if trace := inputs.trace_of(record):
            if trace not in traced:
                units.append(traced.setdefault(trace, Unit()))
            traced[trace].records.append(record)
            continue
        is_access = isinstance(record.fields.get("status"), int) and "path" in record.fields
        if loose and (
            len(loose) >= _LONGEST_UNIT
            or not (_is_close(loose[-1], record) or (is_access and _explains(loose, record)))
        ):
            close(len(loose))
        loose.append(record)
        if is_access:
            close(len(loose))
    if loose:
        close(len(loose))
    return _rejoined(units)


def _is_close(earlier: LogRecord, later: LogRecord) -> bool:
    return not (earlier.time and later.time) or later.time - earlier.time <= _SAME_MOMENT


def _explains(loose: Iterable[LogRecord], access: LogRecord) -> bool:
    return access.fields["status"] >= 500 and any(record.stack for record in loose)


def _rejoined(units: list[Unit]) -> list[Unit]:
    """An access line may stand before its own records: it is logged first, in whole seconds, or in another file."""
    for position, unit in enumerate(units):
        if any("status" in record.fields and "path" in record.fields for record in unit.records):
            continue
        has_stack = any(record.stack for record in unit.records)
        named = next(filter(None, map(inputs.request_of, unit.records)), None)
        for other in [*units[max(0, position - 3) : position][::-1], *units[position + 1 : position + 4]]:
            access = other.records[-1] if other.records else None
            if (
                access
                and unit.records
                and "status" in access.fields
                and _fits(access, unit.records[0], named, has_stack)
            ):
                other.records[:], unit.records = [*other.records[:-1], *unit.records, access], []
    return [unit for unit in units if unit.records]


def _fits(access: LogRecord, first: LogRecord, named: Request | None, has_stack: bool) -> bool:
    if not (_is_close(access, first) and _is_close(first, access)) or not isinstance(access.fields["status"], int):
        return False
    if named:
        return str(access.fields.get("path")).partition("?")[0] == named.path.partition("?")[0]
    return access.fields["status"] >= 500 if has_stack else access.source != first.source


def _ids(request: Request | None, values: dict[str, Any]) -> set[str]:
    """Long ids stand alone. Short numbers go with their noun, since order 7 is not user 7."""
    named = list(values.items())
    if request:
        named += [(str(at[-1]), value) for at, value in positions(request.body)] + list(request.headers.items())
        named += [(f"{noun}_id", part) for noun, part in itertools.pairwise(request.segments) if is_id(part)]
    ids = set()
    for key, value in named:
        text = str(value)
        if isinstance(value, str) and len(text) > 5 and is_id(text) and re.fullmatch(r"(?=.*[a-zA-Z])[\w-]+", text):
            ids.add(text)
        elif is_id_key(key) and type(value) in (int, str):
            ids.add(f"{key[:4].lower()}:{text}")
    return ids


def _is_repeat(earlier: Request, later: Request) -> bool:
    if (earlier.method, earlier.path, earlier.body) != (later.method, later.path, later.body):
        return False
    shared = [key for key in earlier.values if key in later.values]
    different = [key for key in shared if earlier.values[key] != later.values[key]]
    return earlier.body is not None or (len(shared) > 1 and len(different) <= 1)
