"""Links incidents whose alerts looked unrelated, once their investigations have found one cause."""

import json
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from inquest.domain.access import User
from inquest.domain.alerts import Alert, IncidentAlerts
from inquest.domain.events import Noted
from inquest.domain.investigation import Investigation
from inquest.domain.report import RootCause
from inquest.service.context import Context
from inquest.store.events import append_event, has_event, investigation_row
from inquest.store.tables.alerts import AlertIncidentRow, AlertRow

_MOST_LISTED = 100


def link_by_cause(context: Context, investigation: Investigation) -> None:
    cause = investigation.report.root_cause if investigation.report else None
    with context.database.write() as session:
        context.database.lock(session, "alerts")
        incident = session.scalar(select(AlertIncidentRow).filter_by(investigation_id=investigation.id))
        if incident is None:
            return
        incident.cause = _identity(cause, investigation.project) if cause else None
        for other in _linked(context, session, incident):
            _note_link(session, investigation.id, other.investigation_id or "")
            _note_link(session, other.investigation_id or "", investigation.id)


def alerts_of(context: Context, user: User, investigation_id: str) -> IncidentAlerts:
    with context.database.read() as session:
        incident = session.scalar(select(AlertIncidentRow).filter_by(investigation_id=investigation_id))
        if incident is None:
            return IncidentAlerts()
        its_own = AlertRow.incident_key == incident.key
        earliest = select(AlertRow.alert).where(its_own).order_by(AlertRow.started_at, AlertRow.key).limit(_MOST_LISTED)
        linked = [other for other in _linked(context, session, incident) if user.may("viewer", other.project)]
        return IncidentAlerts(
            alerts=[Alert.model_validate(alert) for alert in session.scalars(earliest)],
            total=session.execute(select(func.count()).where(its_own)).scalar_one(),
            linked=[other.investigation_id for other in linked if other.investigation_id],
        )


def _identity(cause: RootCause, project: str) -> str:
    """A commit, a failing host or an abusive address is the same for every project; other names are a project's own."""
    if cause.commit:
        return json.dumps(["commit", cause.commit])
    if cause.kind in ("dependency", "traffic") and (
        outsider := cause.subjects.get("address", cause.subjects.get("host"))
    ):
        return json.dumps([cause.kind, outsider])
    subjects = {role: name for role, name in cause.subjects.items() if role != "pod"}
    return json.dumps([project, cause.kind, cause.service, subjects or cause.summary], sort_keys=True)


def _linked(context: Context, session: Session, incident: AlertIncidentRow) -> Sequence[AlertIncidentRow]:
    if incident.cause is None:
        return []
    reach = timedelta(minutes=context.config.alerts.fold_minutes)
    return session.scalars(
        select(AlertIncidentRow)
        .where(AlertIncidentRow.cause == incident.cause, AlertIncidentRow.key != incident.key)
        .where(AlertIncidentRow.last_start >= incident.first_start - reach)
        .where(AlertIncidentRow.first_start <= incident.last_start + reach)
        .order_by(AlertIncidentRow.first_start)
    ).all()


def _note_link(session: Session, investigation_id: str, other_id: str) -> None:
    row, key = investigation_row(session, investigation_id, lock=True), f"linked to {other_id}"
    if not has_event(session, investigation_id, key):
        append_event(session, row, Noted(text=f"Investigation {other_id} found the same cause at the same time."), key)
