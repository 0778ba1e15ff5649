"""Looks at the symptom again after a command, with fresh readings. Silence is not taken for health."""

import re
from datetime import UTC, datetime
from statistics import fmean

from inquest.agent.case import CaseFile
from inquest.agent.conclusion import leading_chain
from inquest.agent.run import Run
from inquest.domain.actions import SymptomState
from inquest.domain.errors import InquestError, SourceError
from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Window
from inquest.domain.platform import PlatformSurvey
from inquest.tools.logs import has_logs, log_index
from inquest.tools.registry import Registry
from inquest.tools.telemetry import telemetry
from inquest.tools.workspace import Workspace

Finding = tuple[SymptomState, str]

_VERDICTS: dict[SymptomState, str] = {
    "persists": "The symptom persists",
    "unknown": "Whether the symptom is gone is unknown",
    "gone": "The symptom is gone",
}
_RECOVERED_SHARE = 0.75
"""How much of the way back to its baseline a metric must have come."""
_SHORTEST_PHRASE = 6


def recheck(run: Run, since: datetime) -> Finding:
    """The worst of what the sources that showed the symptom say about the time after `since`."""
    incident = run.workspace.incident.model_copy(update={"since": since, "until": datetime.now(UTC)})
    window = Window(since=since, until=incident.until, basis="given")
    findings: list[Finding] = []
    with Workspace(run.workspace.config, run.workspace.project, incident, window) as workspace:
        for look in (_logs, _platform, _metrics):
            try:
                findings += filter(None, [look(run.case, workspace, since)])
            except InquestError as error:
                findings.append(("unknown", str(error).rstrip(".")))
    findings = findings or [("unknown", "no source can show it")]
    state = next(state for state in _VERDICTS if state in dict(findings))
    return state, f"{_VERDICTS[state]}: {'; '.join(text for _, text in findings)}."


def _logs(case: CaseFile, workspace: Workspace, since: datetime) -> Finding | None:
    phrase = _logged_phrase(case)
    if not (phrase and has_logs(workspace)):
        return None
    index = log_index(workspace)
    total, _ = index.search(since=since, limit=0)
    matching, _ = index.search(rf"(?<!\d){re.escape(phrase)}(?!\d)", since=since, limit=0)
    if not matching and (index.gaps or not total):
        return "unknown", index.gaps[0].why.rstrip(".") if index.gaps else "the logs hold nothing newer"
    return "persists" if matching else "gone", f"{matching:,} of {total:,} newer log records hold “{phrase}”"


def _logged_phrase(case: CaseFile) -> str | None:
    """Words that mark the symptom's records. Pattern ids hold only within one reading of the logs."""
    if case.root_cause and "address" in case.root_cause.subjects:
        return case.root_cause.subjects["address"]
    blamed = [link.pattern for link in leading_chain(case) if link.pattern][:1]
    for pattern in case.survey.logs.patterns if case.survey.logs else []:
        if pattern.id in blamed:
            phrases = [part.strip() for part in re.split(r"<\S*?>|[\"\\\d]|[^\x20-\x7e]", pattern.template)]
            logged = [phrase for phrase in phrases if len(phrase) >= _SHORTEST_PHRASE and phrase in pattern.example.raw]
            return max(logged, key=len, default=None)
    return None


def _platform(case: CaseFile, workspace: Workspace, since: datetime) -> Finding | None:
    cause = case.root_cause
    if not (cause and cause.service and "pod" in cause.subjects):
        return None
    answer = Registry(workspace).call(ToolCall(tool="survey_platform"), "recheck")
    if answer.data is None:
        raise SourceError(answer.receipt.summary)
    survey = PlatformSurvey.model_validate(answer.data)
    for workload in survey.workloads:
        if (workload.namespace, workload.name) == (cause.subjects.get("namespace"), cause.service):
            return "persists", f"{workload.name} {workload.finding}"
    if not any(cause.service in coverage.services for coverage in survey.coverage):
        return "unknown", f"{cause.service} has no pods"
    return "gone", f"no pod of {cause.service} is sick"


def _metrics(case: CaseFile, workspace: Workspace, since: datetime) -> Finding | None:
    earlier, onset = case.survey.telemetry, case.window.since
    if not (earlier and earlier.symptom_is_real and earlier.chart and onset):
        return None

    from inquest.analysis.telemetry.signals import signals_of

    name, points = earlier.chart.name, earlier.chart.points
    charted = [one for one in signals_of(telemetry(workspace).series) if f"{one.service} {one.title}".strip() == name]
    newer = [value for one in charted[:1] for value in one.values[one.times > since.timestamp()].tolist()]
    baseline = [value for time, value in points if time < onset]
    trouble = [value for time, value in points if time >= onset]
    if not (newer and baseline and trouble):
        return "unknown", f"{name} has no newer points"
    usual, troubled = fmean(baseline), fmean(trouble)
    has_recovered = troubled != usual and (troubled - newer[-1]) / (troubled - usual) >= _RECOVERED_SHARE
    text = f"{name} is {newer[-1]:.3g}, against {troubled:.3g} in the trouble and {usual:.3g} before it"
    return "gone" if has_recovered else "persists", text
