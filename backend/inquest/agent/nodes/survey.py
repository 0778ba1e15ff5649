"""Triage and the survey: plain code looks at every source before any reasoner does."""

import re
from datetime import datetime, timedelta

from pydantic import TypeAdapter

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.deployment import establish_revision
from inquest.agent.run import Run
from inquest.analysis.suspects import Clues
from inquest.domain.base import Model
from inquest.domain.changes import Change, Suspect
from inquest.domain.events import PhaseStarted
from inquest.domain.evidence import BACKGROUND_SOURCES, ToolCall
from inquest.domain.incident import Coverage, Window
from inquest.domain.logs import LogSurvey
from inquest.domain.report import RelatedIncident
from inquest.domain.telemetry import TelemetrySurvey
from inquest.tools.course import measured_end
from inquest.tools.registry import Answer
from inquest.tools.timing import described_start


class _SharedFindings(Model):
    """The keys that any surveying tool's data may have."""

    coverage: list[Coverage] = []
    changes: list[Change] = []
    related: list[RelatedIncident] = []
    assumptions: list[str] = []


def triage(run: Run) -> str:
    run.emit(PhaseStarted(phase="triage"))
    case = run.case
    case.tools = list(run.registry.tools)
    _set_service(run, case.incident.service or run.reasoner.triage(case).service)
    return "survey"


def survey(run: Run) -> str:
    run.emit(PhaseStarted(phase="survey"))
    case, incident = run.case, run.case.incident
    since = incident.since or described_start(run.workspace)
    if since and incident.alert and "rank_services" in case.tools:
        # A rule fires once its condition has held for a while, and a metric's baseline must not hold that trouble.
        since -= timedelta(minutes=run.workspace.config.alerts.lead_minutes)
    _set_window(run, since, "given" if incident.since else "description")

    for answer in _look(run, {"summarise_logs": "Compare the logs with their baseline"}):
        case.survey.logs = LogSurvey.model_validate(answer.data)
        _set_window(run, case.survey.logs.onset, "data")
    _scope_to_failing_service(run)
    establish_revision(run)

    others = {
        name: tool.description.split("\n")[0] for name, tool in run.registry.tools.items() if name.startswith("survey_")
    }
    for answer in _look(run, {"rank_services": "Look for the service at fault in metrics and traces", **others}):
        if answer.receipt.tool == "rank_services":
            case.survey.telemetry = TelemetrySurvey.model_validate(answer.data)
            _set_window(run, case.survey.telemetry.onset, "data")
        else:
            case.survey.others[answer.receipt.tool] = answer.data
    _close_lead(run)
    if case.revision:
        _rank_suspects(run)
    if not case.survey.coverage:
        run.gap("No telemetry", "No logs, metrics or traces were read; pass --logs, --metrics or --traces.")
    return "plan"


def _look(run: Run, reasons: dict[str, str]) -> list[Answer]:
    """Call those of the tools that this project has, and return the answers that hold findings."""
    survey = run.case.survey
    answers = run.call(
        [ToolCall(tool=name, reason=why.rstrip(".")) for name, why in reasons.items() if name in run.case.tools]
    )
    for answer in answers:
        receipt = answer.receipt
        survey.receipts[receipt.tool] = receipt.id
        if receipt.status == "error":
            run.gap(f"Could not read the {receipt.source}", receipt.summary)
        if receipt.source not in BACKGROUND_SOURCES:
            survey.has_blind_spot |= receipt.status == "error" or bool(answer.gaps)
        shared = _SharedFindings.model_validate(answer.data if isinstance(answer.data, dict) else {})
        survey.coverage += shared.coverage
        survey.timeline += [change.model_copy(update={"receipt": receipt.id}) for change in shared.changes]
        survey.related += shared.related
        run.case.assumptions += shared.assumptions
    return [answer for answer in answers if answer.data]


def _set_window(run: Run, since: datetime | None, basis: str) -> None:
    """The first start time that is known holds."""
    if run.case.window.since is None:
        known = {"since": since, "basis": basis} if since else {}
        until = run.case.incident.until or measured_end(run.workspace, since)
        run.case.window = run.workspace.window = Window.model_validate({"until": until, **known})


def _close_lead(run: Run) -> None:
    """Left open, the time before an alert would make the deploy that set it off seem to come after the trouble."""
    case, opened, fired = run.case, run.case.window.since, run.case.incident.since
    if opened and fired and opened < fired:
        onset = case.survey.telemetry.onset if case.survey.telemetry else None
        start = {"since": onset, "basis": "data"} if onset and opened <= onset < fired else {"since": fired}
        case.window = run.workspace.window = case.window.model_copy(update=start)


def _set_service(run: Run, name: str | None) -> None:
    """Prefer a declared service: by the given name, or by one of its names in the description."""
    text = f"{name or ''} {run.case.incident.description}"
    services = run.workspace.project.services
    mentions = [
        (found.start(), -len(alias), declared)
        for declared, service in services.items()
        for alias in (declared, *service.names)
        if (found := re.search(rf"(?i)(?<![a-z]){re.escape(alias)}s?(?![a-z])", text))
    ]
    run.workspace.service = min(mentions)[2] if mentions else next(iter(services)) if len(services) == 1 else None
    run.case.service = run.workspace.service or name


def _scope_to_failing_service(run: Run) -> None:
    """The service that logs the failure outranks the one where the engineer noticed it."""
    for symptom in symptoms_of(run.case)[:1]:
        for declared, service in run.workspace.project.services.items():
            frames = symptom.stack.frames if symptom.stack else []
            in_its_code = any(f"/{service.root.strip('/')}/" in f"/{frame.path}" for frame in frames)
            if symptom.pattern.service in (declared, *service.names) or in_its_code:
                run.case.service = run.workspace.service = declared


def _rank_suspects(run: Run) -> None:
    case = run.case
    symptoms = symptoms_of(case)[:3]
    routes = [shift.route for shift in case.survey.logs.traffic if shift.route] if case.survey.logs else []
    clues = Clues(
        stacks=[symptom.stack for symptom in symptoms if symptom.stack],
        messages=[symptom.text for symptom in symptoms],
        context=" ".join([case.incident.description, *routes]),
        onset=case.window.since,
        healthy_revision=case.survey.healthy_revision,
    )
    arguments = {"clues": clues.model_dump(mode="json", exclude={"stacks": {"__all__": {"causes"}}})}
    [answer] = run.call(
        [ToolCall(tool="rank_commits", arguments=arguments, reason="Rank recent commits by the failure")]
    )
    case.survey.receipts["rank_commits"] = answer.receipt.id
    if answer.receipt.status == "error":
        run.gap("Could not read the history", answer.receipt.summary)
    elif answer.data:
        case.survey.suspects = TypeAdapter(list[Suspect]).validate_python(answer.data["suspects"])
        case.survey.timeline += _SharedFindings.model_validate(answer.data).changes
