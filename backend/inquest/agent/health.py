"""Whether the data allow the claim that nothing is wrong."""

import re
from datetime import timedelta
from pathlib import PurePath

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Quote, ToolCall
from inquest.domain.incident import Coverage

_SLACK = timedelta(minutes=2)
_SUBJECT = re.compile(
    r"\b([a-z][\w-]*)[ -](?:service|api|svc|worker)\b"
    r"|^(?:the |our )?([a-z][\w-]+) (?:is|are|was|were|has|have|keeps?|returns?|throws?|threw|seems?|fails?|failed)\b",
    re.IGNORECASE,
)
_NO_NAME = frozenset(
    """
    a alert an anything api app application customer customers entire error errors everything it latency nothing our
    page pages people prod production request requests response responses service site somebody someone something
    support system that the there they thing things this traffic user users we website whole
    """.split()
)


def reported_subject(case: CaseFile) -> str | None:
    """What the engineer says is unwell, where the description names it."""
    names = [(found[1] or found[2]).lower() for found in _SUBJECT.finditer(case.incident.description)]
    return case.service or next((name for name in names if name not in _NO_NAME), None)


def coverage_search(case: CaseFile) -> ToolCall | None:
    """The search that tells whether the logs speak of the reported subject, when no source lists it as a service."""
    subject = reported_subject(case)
    listed = [service.lower() for coverage in _during_the_trouble(case) for service in coverage.services]
    listed += [PurePath(coverage.source).name.lower() for coverage in _during_the_trouble(case)]
    if not subject or "search_logs" not in case.tools or any(subject.lower().rstrip("s") in name for name in listed):
        return None
    since = {"since": case.window.since.isoformat()} if case.window.since else {}
    arguments = {"pattern": f"(?i){re.escape(subject.rstrip('s'))}", "limit": 3, **since}
    return ToolCall(tool="search_logs", arguments=arguments, reason=f"Check that the logs cover {subject}")


def doubts_about_health(case: CaseFile) -> list[str]:
    """Every reason not to say `no_fault`."""
    survey = case.survey
    doubts = []
    measured_healthy = survey.telemetry is not None and survey.telemetry.symptom_is_real is False
    if any(h.verdict == "supported" and h.origin in ("analyst", "lab") for h in case.hypotheses):
        doubts.append("Something is wrong, and its cause was not found.")
    elif symptoms_of(case) or (survey.telemetry and survey.telemetry.symptom_is_real):
        doubts.append("The symptom shows in the data, and its cause was not found.")
    if survey.has_blind_spot:
        doubts.append("Something could not be examined, as the gaps explain.")
    if case.lab.script_unanswered:
        doubts.append("The reproduction script could not be run to a result.")
    if not measured_healthy:
        doubts += coverage_doubts(case)
    return doubts


def signs_of_health(case: CaseFile) -> list[Quote]:
    survey = case.survey
    quotes = []
    if survey.telemetry and survey.telemetry.symptom_quote:
        claim = "The reported symptom does not show."
        quotes.append(Quote(receipt=survey.receipts["rank_services"], text=survey.telemetry.symptom_quote, claim=claim))
    if survey.logs and (receipt := case.receipt(survey.receipts["summarise_logs"])):
        quotes.append(Quote(receipt=receipt.id, text=receipt.output.partition("\n")[0], claim="What the logs cover."))
    return quotes


def coverage_doubts(case: CaseFile) -> list[str]:
    if not _during_the_trouble(case):
        ends = [coverage.end for coverage in case.survey.coverage if coverage.end]
        ending = f"; the data end at {max(ends):%Y-%m-%d %H:%M %Z}" if ends else ""
        return [f"No logs cover the time of the trouble{ending}."]
    if search := coverage_search(case):
        receipts = [r for r in case.receipts if (r.tool, r.arguments) == (search.tool, search.arguments)]
        if not any(receipt.status == "ok" for receipt in receipts):
            return [f"The logs never mention {reported_subject(case)}, so they may be another service's."]
    return []


def _during_the_trouble(case: CaseFile) -> list[Coverage]:
    since, until = case.window.since, case.window.until
    return [
        coverage
        for coverage in case.survey.coverage
        if coverage.kind == "logs" and coverage.records and coverage.start and coverage.end
        if since is None or (coverage.end >= since + _SLACK and coverage.start <= (until or since + timedelta(hours=1)))
    ]
