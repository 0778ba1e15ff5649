"""Leads for faults that log no complaint: the work that the description or the recent changes point to."""

import ast
import dataclasses
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from inquest.domain.changes import Suspect
from inquest.domain.logs import LogRecord
from inquest.lab.replay import inputs
from inquest.lab.replay.code import Code
from inquest.lab.replay.probe.clues import Lead, Occurrence
from inquest.lab.replay.probe.project import required_parameters_of
from inquest.lab.replay.topics import is_described, shared_words, silent_topics_of, topics_of
from inquest.lab.replay.traffic import Traffic
from inquest.lab.replay.variety import diverse, with_extremes

MAX_ROUTES_AND_JOBS = 3
MAX_FUNCTIONS = 2
MAX_WRITES = 2
SHAPES_TO_COMPARE = 6
VALUES_TO_COMPARE = 24
"""A wrong result may need one value among many that look alike."""
_LATEST = 400
_BLANK_FORM = re.compile(r"/(?:new|create|add|login)/?$")
_VALUE = re.compile(r"(?<==)\S*|[^\s=]*[\d{][^\s=]*")
"""What the program fills into a message. The `key=` before a value stands in its source."""


class SilentLeads:
    def __init__(self, traffic: Traffic, code: Code, description: str) -> None:
        self._traffic, self._code, self._description = traffic, code, description
        self._topics = silent_topics_of(description)

    def all(self, suspects: list[Suspect], older: str | None, has_symptom: bool) -> list[Lead]:
        if not self._topics or (has_symptom and not topics_of(self._description)):
            return []
        functions = self._changed_functions(older) if older and "wrong" in self._topics else ()
        return [*self._routes_and_jobs(suspects), *itertools.islice(functions, MAX_FUNCTIONS)]

    def _routes_and_jobs(self, suspects: list[Suspect]) -> list[Lead]:
        topics = self._topics
        changed = " ".join(file for suspect in suspects[:3] for file in suspect.files)
        groups: defaultdict[str, list[int]] = defaultdict(list)
        for position, unit in enumerate(self._traffic.units):
            if unit.request and (unit.request.status or 200) < 400:
                groups[unit.request.endpoint].append(position)
            elif not unit.request:
                for template in {
                    r.template for r in unit.records if inputs.payloads_of(r) or len(inputs.values_of(r)) > 1
                }:
                    groups[template].append(position)

        def closeness(name: str) -> tuple[float, int]:
            unit = self._traffic.units[groups[name][-1]]
            text = f"{name} {' '.join(unit.values)} {' '.join(record.message for record in unit.records)}"
            score: float = len(shared_words(name, self._description)) + len(shared_words(text, self._description))
            score += len(shared_words(name, changed)) / 2
            is_listing = name.startswith("GET") and not name.rstrip("/").endswith("*")
            score += ("duplicate" in topics and name.startswith("POST")) + ("slow" in topics and is_listing)
            return score, len(groups[name])

        leads: dict[str, Lead] = {}
        for name in sorted(groups, key=closeness, reverse=True)[:8]:
            is_possible = not name.startswith("GET") or not (topics == ["duplicate"] or _BLANK_FORM.search(name))
            if len(leads) < MAX_ROUTES_AND_JOBS and is_possible and (lead := self._of_group(name, groups[name])):
                leads.setdefault(lead.title, lead)
        return [dataclasses.replace(lead, is_likeliest=not rank) for rank, lead in enumerate(leads.values())]

    def _of_group(self, name: str, positions: list[int]) -> Lead | None:
        units = self._traffic.units
        lead = Lead("silent", name, topics=self._topics)
        records: list[LogRecord | None] = [None] * len(positions)
        if not units[positions[0]].request:
            records = [next(each for each in units[at].records if each.template == name) for at in positions]
            line = records[0].message.partition("\n")[0] if records[0] else ""
            writer = self._code.writer_of(_VALUE.split(line))
            if writer is None:
                return None
            lead.title, lead.places = writer[0].function, [writer[0]]
        occurrences = [
            self._traffic.occurrence(at, record)
            for at, record in list(zip(positions, records, strict=True))[::-1][:_LATEST]
        ]
        if "duplicate" in self._topics:
            occurrences = [each for each in occurrences if each.is_repeat] or occurrences
        lead.occurrences = self._telling(occurrences, self._description)
        if "wrong" in self._topics and name.startswith("GET"):
            lead.background = self._writes_before(positions[-1])
        return lead

    def _writes_before(self, position: int) -> list[Occurrence]:
        """A read may go wrong only after a certain write. Those that the description speaks of come first."""
        writes = [
            (len(shared_words(request.endpoint, self._description)), each)
            for each in self._traffic.background(position)
            if (request := each.request) and request.is_write
        ]
        return [each for _, each in sorted(writes, key=lambda pair: -pair[0])[:MAX_WRITES]]

    def _changed_functions(self, older: str) -> Iterator[Lead]:
        """A function whose arguments were logged can be called with them, whatever state its route would need."""
        for place, function in self._code.functions_changed_since(older):
            wanted = set(required_parameters_of(function))
            if wanted and not function.col_offset and is_described(place, self._description):
                units = [at for at, unit in enumerate(self._traffic.units) if wanted <= unit.values.keys()]
                found = [dataclasses.replace(self._traffic.occurrence(at), request=None) for at in units[-_LATEST:]]
                if found := self._telling(found, f"{self._description} {ast.unparse(function)}"):
                    yield Lead("silent", place.function, places=[place], occurrences=found, topics=["wrong"])

    def _telling(self, occurrences: list[Occurrence], text: str) -> list[Occurrence]:
        """First those with a value that the text quotes: the order that was complained of, or a boundary."""
        quoted = set(re.findall(r"[\w.-]*\d[\w.-]*\w", text))
        ranked = sorted(occurrences, key=lambda each: not quoted & {str(value) for value in each.values.values()})
        if "wrong" not in self._topics:
            return diverse(ranked, SHAPES_TO_COMPARE)
        return with_extremes(diverse(ranked, VALUES_TO_COMPARE), occurrences)
