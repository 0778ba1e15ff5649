"""Chooses what to replay: the symptoms that are new, each with the inputs that were logged around it."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from inquest.analysis.logs.index import LogIndex
from inquest.domain.changes import Suspect
from inquest.domain.logs import LogPattern, LogSurvey, TrafficShift
from inquest.lab.replay import inputs
from inquest.lab.replay.code import Code
from inquest.lab.replay.probe.clues import Lead, Occurrence, Request, is_same_endpoint
from inquest.lab.replay.rises import start_of_a_rise
from inquest.lab.replay.silent import SilentLeads
from inquest.lab.replay.topics import shared_words, speaks_of_refusals, topics_of
from inquest.lab.replay.traffic import Traffic
from inquest.lab.replay.variety import diverse

MAX_SYMPTOMS = 4
OCCURRENCES_OF_A_SYMPTOM = 6
_FEW = 4
"""Fewer new warnings than this may be rare ones that the baseline happens to lack."""
_TROUBLE = ("warning", "error", "critical")


class Leads:
    def __init__(self, index: LogIndex, survey: LogSurvey, code: Code, description: str) -> None:
        self._index, self._survey, self._code, self._description = index, survey, code, description
        self._traffic = Traffic(index, survey.onset)
        self._explained: set[tuple[str, int | None]] = set()

    def all(self, suspects: list[Suspect], older: str | None) -> list[Lead]:
        """`older` is a revision from before the trouble."""
        symptoms = self._symptoms()
        central = [lead for lead in symptoms if lead.is_central]
        hinted = [each.id for each in self._survey.patterns if self._is_hinted(each)]
        likely = [lead for lead in symptoms if lead.pattern in hinted]
        likely += [] if central else itertools.islice(self._late_refusals(), 2)
        silent = SilentLeads(self._traffic, self._code, self._description).all(suspects, older, bool(central))
        return [*central, *likely, *silent, *(lead for lead in symptoms if lead not in [*central, *likely])]

    def _symptoms(self) -> list[Lead]:
        """What the logs complain of, the most telling first."""
        patterns = sorted(filter(self._is_suspicious, self._survey.patterns), key=self._rank)
        shifts = [shift for shift in self._survey.traffic if shift.kind in ("errors", "slowdown") and shift.route]
        found: list[Lead] = []
        for lead in itertools.chain(map(self._of_pattern, patterns[:8]), map(self._of_shift, shifts[:8])):
            if lead and not any(_is_same(lead, other) for other in found):
                found.append(lead)
        return sorted(found, key=lambda lead: not lead.is_central)[:MAX_SYMPTOMS]

    def _is_suspicious(self, pattern: LogPattern) -> bool:
        example = pattern.example
        if not (example.stack or pattern.level in _TROUBLE) or (
            not example.stack and "status" in example.fields and "path" in example.fields
        ):
            return False
        is_news = pattern.novelty in ("new", "surging") and (pattern.level != "warning" or pattern.after >= _FEW)
        is_unjudged = not self._survey.has_baseline and bool(example.stack) and self._survey.onset is not None
        is_old = pattern.novelty == "chronic"
        return is_news or (is_old and (is_unjudged or self._is_described(pattern, least=2) or self._is_hinted(pattern)))

    def _is_hinted(self, pattern: LogPattern) -> bool:
        """The logs may begin after the trouble did. Such a lead counts only if a recent revision is free of it."""
        stack = pattern.example.stack
        if stack is None or self._survey.onset is not None or self._is_described(pattern, least=2):
            return False
        where = " ".join(f"{place.path} {place.function} {place.code}" for place in self._code.places(stack))
        return bool(shared_words(f"{where} {pattern.example.message[:200]}", self._description))

    def _is_described(self, pattern: LogPattern, least: int) -> bool:
        stack = pattern.example.stack
        is_named = bool(stack and stack.error_type.rpartition(".")[2] in self._description)
        return (
            is_named or len(shared_words(f"{pattern.template} {pattern.example.message}", self._description)) >= least
        )

    def _rank(self, pattern: LogPattern) -> tuple[bool, bool, bool]:
        return pattern.novelty == "chronic", not pattern.example.stack, pattern.level == "warning"

    def _of_pattern(self, pattern: LogPattern) -> Lead | None:
        record, stack = pattern.example, pattern.example.stack
        line = record.message.partition("\n")[0]
        if stack and stack.language == "python":
            kind = stack.error_type.rpartition(".")[2]
            lead = Lead("exception", f"{kind}: {stack.message}"[:200], error_type=kind, error_message=stack.message)
            lead.places = self._code.places(stack)
        else:
            lead = Lead("message", line[:200], phrases=[part.strip() for part in pattern.template.split("<*>")])
            writer = self._code.writer_of(lead.phrases)
            lead.phrases = [writer[1]] if writer else [part for part in lead.phrases if len(part) > 3]
            lead.places = [writer[0]] if writer else []
            named = re.search(r"\b(\w+(?:Error|Exception))\b", line)
            lead.error_type = named[1] if named else ""
        traffic = self._traffic if self._traffic.position_of(record) is not None else Traffic(self._index, record.time)
        since = self._survey.onset if pattern.novelty != "chronic" else None
        records = itertools.islice(self._index.records(pattern.id, since), 200)
        located = [(at, each) for each in [record, *records] if (at := traffic.position_of(each)) is not None]
        occurrences = [traffic.occurrence(at, each) for at, each in located[:40]]
        lead.occurrences = diverse(occurrences, OCCURRENCES_OF_A_SYMPTOM) or [Occurrence()]
        requests = [each.request for each in occurrences if each.request]
        if not (lead.places or requests or (not stack and any(each.payloads for each in occurrences))):
            return None
        lead.is_familiar = pattern.novelty == "surging"
        lead.pattern, lead.topics = pattern.id, topics_of(f"{lead.title} {line}")
        lead.background = traffic.background(located[0][0]) if located and "exhausted" in lead.topics else []
        is_met = any((request.status or 500) >= 400 for request in requests) or not requests
        is_on_topic = bool(set(lead.topics) & set(topics_of(self._description)))
        lead.is_central = self._is_described(pattern, least=2) or is_on_topic or is_met
        lead.is_central &= not self._is_hinted(pattern)
        self._explained |= {(request.endpoint, request.status) for request in requests}
        return lead

    def _of_shift(self, shift: TrafficShift) -> Lead | None:
        example = inputs.request_of(shift.example) if shift.example else None
        if example is None or (example.endpoint, example.status) in self._explained:
            return None
        occurrences = [self._traffic.occurrence(at) for at in itertools.islice(self._like(example, shift), 40)]
        if not occurrences:
            return None
        if shift.kind == "slowdown":
            return Lead(
                "slowdown", f"{example.endpoint} became slow", None, True, occurrences=occurrences[:1], topics=["slow"]
            )
        title = f"{example.endpoint} answers {example.status}"
        return Lead(
            "status", title, None, True, shift.before > 0, occurrences=diverse(occurrences, OCCURRENCES_OF_A_SYMPTOM)
        )

    def _like(self, example: Request, shift: TrafficShift) -> Iterator[int]:
        for position, unit in enumerate(self._traffic.units):
            request = unit.request
            is_alike = request and request.status == example.status and is_same_endpoint(request, example)
            if is_alike and not _is_before(unit.time, shift.first_seen or self._survey.onset):
                yield position

    def _late_refusals(self) -> Iterator[Lead]:
        """Answers that a route gives far more often late in the log, though too few to mark an onset."""
        served: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for position, unit in enumerate(self._traffic.units):
            if unit.request and unit.request.status:
                served[unit.request.endpoint].append((position, unit.request.status))
        named = [endpoint for endpoint in served if shared_words(endpoint, self._description)]
        for endpoint in named or (served if speaks_of_refusals(self._description) else ()):
            answers = served[endpoint]
            for status in sorted({status for _, status in answers if status >= 400}):
                start = start_of_a_rise([each == status for _, each in answers])
                if start is not None:
                    positions = [at for at, each in answers[start:] if each == status][:40]
                    found = diverse([self._traffic.occurrence(at) for at in positions], OCCURRENCES_OF_A_SYMPTOM)
                    yield Lead("status", f"{endpoint} answers {status}", None, True, True, occurrences=found)


def _is_same(one: Lead, other: Lead) -> bool:
    is_same_text = (one.error_type, one.phrases) == (other.error_type, other.phrases)
    return bool(one.places) and one.places[-1:] == other.places[-1:] and is_same_text


def _is_before(time: datetime | None, limit: datetime | None) -> bool:
    return bool(time and limit and time < limit)
