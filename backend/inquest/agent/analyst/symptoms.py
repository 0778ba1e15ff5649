"""Tells the log patterns that bear on the incident from the noise that is always there."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePath
from textwrap import shorten

from inquest.agent.case import CaseFile
from inquest.analysis.logs.hosts import error_text
from inquest.analysis.words import stems
from inquest.domain.evidence import CauseKind, Check, Hypothesis, Lead, Quote, ToolCall
from inquest.domain.incident import Severity
from inquest.domain.logs import LogPattern, StackTrace

_TROUBLE = re.compile(
    r"(?i)\b(?:error|exception|fail(?:ed|ure|ing)?|fatal|panic|refused|denied|timed? ?out|killed|oom\w*|out of memory"
    r"|no space|unavailable|unreachable|exhausted|corrupt\w*|deadlock|expired|invalid (?:user|password)|crash\w*"
    r"|too many|still waiting for|table full)\b"
)
_NGINX_CONTEXT = re.compile(r"^\*\d+ |, client: \S+, server: .*")
_REQUEST_LINE = re.compile(r'"[A-Z]+ \S+ HTTP/[\d.]+"|\bCompleted \d{3} ')
_LEAST_FORERUNNERS = 10
_VAGUE = stems(
    "error errors fail failing failure exception problem issue broken wrong request service customers users 500"
)
# Among thousands of lines some harmless warning is always seen for the first time.
_WARNINGS_THAT_COUNT = 3
_OVERWHELMING_SHARE = 0.2
_APART = timedelta(minutes=10)
_NO_SERVICE = frozenset(
    "access all app application auth combined console debug err error errors export journal kern log logs messages "
    "out output prod production server service staging stderr stdout syslog system".split()
)


@dataclass(frozen=True)
class Symptom:
    pattern: LogPattern
    receipt: str
    relevance: float
    """From 0 to 1: how likely it is that this is what the engineer means."""
    is_over: bool = False
    """It had ended well before the trouble that the engineer means began."""
    is_late: bool = False
    """It began well after that trouble."""

    @property
    def stack(self) -> StackTrace | None:
        return self.pattern.example.stack

    @property
    def headline(self) -> str:
        return headline_of(self.pattern)

    @property
    def service(self) -> str | None:
        """Lines that name no service are often in a file that does. A unit says more than `java` does."""
        unit = str(self.pattern.example.fields.get("_SYSTEMD_UNIT"))
        if unit.endswith(".service"):
            return unit.removesuffix(".service")
        name = re.sub(r"[-_]?\d[\d_-]*$", "", PurePath(self.pattern.example.source).name.partition(".")[0])
        return self.pattern.service or (name if re.fullmatch(r"[\w-]+", name) and name not in _NO_SERVICE else None)

    @property
    def began(self) -> datetime | None:
        return _beginning(self.pattern)

    @property
    def text(self) -> str:
        return error_text(self.pattern.example)

    @property
    def is_access_line(self) -> bool:
        """It tells how a request ended, and not why."""
        return not self.stack and " [HTTP " in f" {self.pattern.template}" and bool(_REQUEST_LINE.search(self.text))

    @property
    def count(self) -> int:
        return self.pattern.after or self.pattern.before

    @property
    def total(self) -> int:
        return _total(self.pattern)

    @property
    def extent(self) -> str:
        pattern, count = self.pattern, self.total
        times = "once" if count == 1 else f"{count:,} times"
        if pattern.novelty == "surging":
            return f"{times}, against {pattern.before:,} in the baseline"
        when = "at" if count == 1 else "since"
        return f"{times} {when} {pattern.first_seen:%H:%M:%S} UTC" if pattern.first_seen else times

    @property
    def severity(self) -> Severity:
        if self.pattern.level == "critical":
            return "critical"
        return "high" if self.count >= 10 and (self.stack or self.pattern.level != "warning") else "medium"

    def saying(self, sign: str) -> str:
        """The headline, and the error beside or beneath it if only that shows the sign."""
        lines = [self.headline, *self.text.splitlines()]
        telling = next((line for line in lines if re.search(sign, line, re.IGNORECASE)), self.headline)
        said = telling if self.stack or telling.startswith(self.headline) else f"{self.headline[:80]}: {telling}"
        return shorten(_NGINX_CONTEXT.sub("", said), 280, placeholder="…")

    def dominant(self, names: str, share: float = 0.6) -> str | None:
        """The value that most of these records have, in a field whose name matches."""
        for name, counts in self.pattern.values.items():
            if counts and re.search(names, name, re.IGNORECASE) and max(counts.values()) >= share * self.count:
                return max(counts, key=counts.__getitem__)
        return None

    def dominant_like(self, shape: re.Pattern[str], share: float = 0.6) -> str | None:
        """The same, for a value of a given shape in any field."""
        for counts in self.pattern.values.values():
            totals: dict[str, int] = {}
            for value, count in counts.items():
                if found := shape.search(value):
                    totals[found[0]] = totals.get(found[0], 0) + count
            if totals and max(totals.values()) >= share * self.count:
                return max(totals, key=totals.__getitem__)
        return None

    def lead(self, kind: CauseKind, claim: str, strength: float, mitigation: str = "", **subjects: str | None) -> Lead:
        """A lead that rests on this pattern, checked by finding the record itself."""
        novelty = {"new": "This is new", "surging": "This surged"}.get(self.pattern.novelty, "This is logged")
        return Lead(
            claim=claim,
            kind=kind,
            prediction=f"The logs hold “{self.headline[:80]}” during the trouble.",
            service=self.service,
            pattern=self.pattern.id,
            subjects={role: name for role, name in subjects.items() if name},
            severity=self.severity,
            strength=round(strength + 0.15 * self.relevance - self._untimeliness(kind), 3),
            mitigation=mitigation,
            quotes=[Quote(receipt=self.receipt, text=self.pattern.quote, claim=f"{novelty}: {self.extent}.")],
            checks=[self._original_record()],
        )

    def _untimeliness(self, kind: CauseKind) -> float:
        """A resource may run out only long after it began to hurt."""
        return 0.3 if self.is_over else 0.12 if self.is_late and kind != "resource" else 0

    def _original_record(self) -> Check:
        # Quotes and backslashes are escaped in JSON logs, so the search uses the longest stretch without them.
        stretch = re.escape(max(re.split(r"[\"\\]|\[masked\]|[^\x20-\x7e]", self.headline), key=len).strip()[:80])
        stretch = stretch.replace("\\ ", " ")
        since = {"since": self.pattern.example.time.isoformat()} if self.pattern.example.time else {}
        reason = f"Read the records of “{self.headline[:60]}”"
        call = ToolCall(tool="search_logs", arguments={"pattern": stretch, "limit": 1, **since}, reason=reason)
        return Check(call=call, pattern=stretch, claim="The record as it was logged.", decisive=False)


def headline_of(pattern: LogPattern) -> str:
    stack = pattern.example.stack
    text = f"{stack.error_type}: {stack.message}" if stack else pattern.example.message
    return _NGINX_CONTEXT.sub("", text.strip().partition("\n")[0]).rstrip(": ")[:200]


def symptoms_of(case: CaseFile) -> list[Symptom]:
    """The troubling patterns that may be part of the incident, the likeliest first."""
    return [symptom for symptom in _all(case) if _is_trouble(symptom.pattern) and _counts(case, symptom.pattern)]


def changes_of(case: CaseFile) -> list[Symptom]:
    """Every new or surging pattern, however harmless it looks."""
    return [symptom for symptom in _all(case) if symptom.pattern.novelty in ("new", "surging")]


def forerunners_of(case: CaseFile, moment: datetime) -> list[Symptom]:
    """Failures too old to be new, which yet began within the logs and kept on until that moment."""
    starts = {source.source: source.start for source in case.survey.coverage}
    found = []
    for symptom in _all(case, ("chronic", "vanished")):
        pattern, count = symptom.pattern, symptom.total
        start, first, last = starts.get(pattern.example.source), pattern.first_seen, pattern.last_seen
        if start and first and last and count >= _LEAST_FORERUNNERS and _is_trouble(pattern):
            usual_pause = (last - first) / count
            if first - start > _LEAST_FORERUNNERS * usual_pause and first <= moment <= last + _APART:
                found.append(symptom)
    return found


def is_described(case: CaseFile, pattern: LogPattern) -> bool:
    return bool((stems(case.incident.description) - _VAGUE) & _words(pattern))


def symptom_behind(case: CaseFile, hypothesis: Hypothesis) -> Symptom | None:
    return next((symptom for symptom in _all(case) if symptom.pattern.id == hypothesis.pattern), None)


def background_of(case: CaseFile) -> list[LogPattern]:
    patterns = case.survey.logs.patterns if case.survey.logs else []
    return [pattern for pattern in patterns if pattern.novelty == "chronic" and not _counts(case, pattern)]


def _all(case: CaseFile, novelties: tuple[str, ...] = ("new", "surging", "chronic")) -> list[Symptom]:
    logs = case.survey.logs
    if logs is None:
        return []
    described = stems(case.incident.description) - _VAGUE
    most = max((pattern.after for pattern in logs.patterns if _is_trouble(pattern)), default=0) or 1
    began = _beginning_of_trouble(logs.patterns, described)
    symptoms = [
        Symptom(
            pattern,
            case.survey.receipts["summarise_logs"],
            _relevance(pattern, described, most),
            is_over=bool(began and pattern.last_seen and pattern.last_seen < began - _APART),
            is_late=bool(began and (_beginning(pattern) or began) > began + _APART),
        )
        for pattern in logs.patterns
        if pattern.novelty in novelties and re.search(r"[^\W\d]", pattern.template)
    ]
    return sorted(symptoms, key=lambda symptom: -symptom.relevance)


def _beginning_of_trouble(patterns: list[LogPattern], described: set[str]) -> datetime | None:
    """That of the pattern which the engineer describes, or else of the commonest among those that still go on."""
    risen = [p for p in patterns if p.novelty in ("new", "surging") and p.after >= 3 and _is_trouble(p)]
    ends = {pattern.id: pattern.last_seen for pattern in risen if pattern.last_seen}
    lasting = {name for name, end in ends.items() if end >= max(ends.values()) - _APART}
    meant = max(risen, key=lambda p: (min(2, len(described & _words(p))), p.id in lasting, p.after), default=None)
    return _beginning(meant) if meant else None


def _total(pattern: LogPattern) -> int:
    """A new pattern may have begun before the onset; only a surging one has records that are baseline."""
    return pattern.after if pattern.novelty == "surging" else pattern.before + pattern.after


def _beginning(pattern: LogPattern) -> datetime | None:
    return pattern.first_seen if pattern.novelty == "new" else pattern.example.time


def _relevance(pattern: LogPattern, described: set[str], most: int) -> float:
    shared = min(1.0, len(described & _words(pattern)) / 2)
    gravity = 1.0 if pattern.level in ("error", "critical") or pattern.example.stack else 0.3
    return (
        0.35 * shared
        + 0.25 * gravity
        + 0.2 * math.sqrt(min(1.0, pattern.after / most))
        + 0.2 * (pattern.novelty != "chronic")
    )


def _is_trouble(pattern: LogPattern) -> bool:
    if pattern.example.stack or pattern.level in ("warning", "error", "critical"):
        return True
    return (
        pattern.level != "debug"
        and _TROUBLE.search(re.sub(r"\S+=(?:0|null|none|false)\b", "", pattern.template)) is not None
    )


def _counts(case: CaseFile, pattern: LogPattern) -> bool:
    """An error that occurs all day explains nothing, unless it is the one described or there is no baseline."""
    is_grave = pattern.level in ("error", "critical") or pattern.example.stack is not None
    if pattern.novelty != "chronic":
        return is_grave or pattern.level is None or _total(pattern) >= _WARNINGS_THAT_COUNT
    since, coverage = case.window.since, [c for c in case.survey.coverage if c.kind == "logs"]
    if since and coverage and all(c.start is None or c.start >= since for c in coverage):
        return True
    share = (pattern.before + pattern.after) / max(1, sum(c.records for c in coverage))
    described = stems(case.incident.description) - _VAGUE
    stack = pattern.example.stack
    is_named = stack is not None and stack.error_type.rpartition(".")[2].lower() in case.incident.description.lower()
    words = stems(f"{stack.error_type} {stack.message}" if stack else pattern.template) - _VAGUE
    is_meant = len(described & words) >= max(2, min(3, len(words) // 2))
    return (
        is_named or is_meant or (share >= _OVERWHELMING_SHARE and since is None and (is_grave or pattern.level is None))
    )


def _words(pattern: LogPattern) -> set[str]:
    example = pattern.example
    stack = f"{example.stack.error_type} {example.stack.message}" if example.stack else ""
    return stems(f"{pattern.template} {stack} {pattern.service or ''} {example.fields.get('path', '')}")
