"""Decides which alerts are one incident."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from inquest.domain.alerts import Alert
from inquest.settings.alerts import AlertSettings
from inquest.store.tables.alerts import AlertIncidentRow
from inquest.store.tables.investigations import InvestigationRow

_HOST_LABELS = ("node", "host", "hostname", "server_name")
_PLACES = {"environment": ("environment", "env"), "cluster": ("cluster",)}


def incident_for(
    session: Session, settings: AlertSettings, project: str, alert: Alert, start: datetime
) -> AlertIncidentRow | None:
    """The incident that the alert belongs to. One whose investigation failed takes no more, unless there is a storm."""
    fold, storm = timedelta(minutes=settings.fold_minutes), timedelta(minutes=settings.storm_minutes)
    reach = max(fold, storm)
    nearby = session.execute(
        select(AlertIncidentRow, InvestigationRow.service, InvestigationRow.status)
        .outerjoin(InvestigationRow, InvestigationRow.id == AlertIncidentRow.investigation_id)
        .where(AlertIncidentRow.project == project)
        .where(AlertIncidentRow.last_start >= start - reach, AlertIncidentRow.first_start <= start + reach)
        .order_by(AlertIncidentRow.first_start, AlertIncidentRow.key)
    ).all()
    place = place_of(alert)
    here = [row for row in nearby if all(row[0].place.get(key, value) == value for key, value in place.items())]
    workable = [(incident, blamed) for incident, blamed, status in here if status != "failed"]
    incident: AlertIncidentRow
    for incident, blamed in workable:
        is_about_service = alert.service and (f"service {alert.service}" in incident.ties or alert.service == blamed)
        if is_about_service and _distance(incident, start) <= fold:
            return incident
    for incident, _ in workable:
        if not set(ties_of(alert)).isdisjoint(incident.ties) and _distance(incident, start) <= storm:
            return incident
    together: list[AlertIncidentRow] = [row[0] for row in here if _distance(row[0], start) <= storm]
    return together[0] if len(together) >= settings.storm_limit else None


def widen(incident: AlertIncidentRow, alert: Alert, start: datetime) -> None:
    incident.first_start, incident.last_start = min(incident.first_start, start), max(incident.last_start, start)
    incident.ties = list(dict.fromkeys([*incident.ties, *ties_of(alert)]))
    incident.place = place_of(alert) | incident.place


def ties_of(alert: Alert) -> list[str]:
    """What two alerts may share that makes one cause likely."""
    host = next((alert.labels[label] for label in _HOST_LABELS if label in alert.labels), None)
    ties = {"service": alert.service, "rule": alert.name, "host": host, "group": alert.group}
    return [f"{kind} {value}" for kind, value in ties.items() if value]


def place_of(alert: Alert) -> dict[str, str]:
    """Alerts from two environments or clusters are never one incident."""
    return {place: alert.labels[name] for place, names in _PLACES.items() for name in names if name in alert.labels}


def _distance(incident: AlertIncidentRow, start: datetime) -> timedelta:
    return max(incident.first_start - start, start - incident.last_start, timedelta())
