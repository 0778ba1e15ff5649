"""Changes in requests that show without any error line, as the analyst words them."""

from inquest.agent.case import CaseFile
from inquest.analysis.words import stems
from inquest.domain.evidence import Hypothesis
from inquest.domain.logs import TrafficShift


def shifts_of(case: CaseFile) -> list[TrafficShift]:
    """When every route fails at once, the most telling one stands for all."""
    shifts = case.survey.logs.traffic if case.survey.logs else []
    described = stems(case.incident.description)
    ordered = sorted(
        shifts, key=lambda s: (not s.client, not s.concentration, bool(s.route), not described & stems(s.route or ""))
    )
    return list({shift.kind: shift for shift in reversed(ordered)}.values())


def shift_behind(case: CaseFile, hypothesis: Hypothesis) -> TrafficShift | None:
    return next((shift for shift in shifts_of(case) if claim_of(case, shift) == hypothesis.claim), None)


def claim_of(case: CaseFile, shift: TrafficShift) -> str:
    is_request = shift.route is None or "/" in shift.route
    subject = f"requests to {shift.route or 'all routes'}" if is_request else f"calls logged as “{shift.route}”"
    claim = {
        "errors": f"failed {subject} rose",
        "slowdown": f"{subject} slowed",
        "flood": f"{subject} rose",
        "drop": f"{subject} fell",
    }[shift.kind]
    shifts = case.survey.logs.traffic if case.survey.logs else []
    routes = {other.route for other in shifts if other.kind == shift.kind and other.route and "/" in other.route}
    spread = ", and likewise on other routes" if is_request and shift.route and len(routes) > 2 else ""
    return f"{claim[0].upper()}{claim[1:]} {change_of(shift)}{spread}."


def change_of(shift: TrafficShift) -> str:
    before, after = (
        f"{value:,.0f}" if value >= 10 else f"{round(value, 1):g}" for value in (shift.before, shift.after)
    )
    return f"from {before} to {after} {shift.unit}".strip().replace(" %", "%")
