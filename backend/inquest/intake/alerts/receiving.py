"""Takes one delivery. All of it is stored in one transaction before the sender hears that it arrived."""

from collections import Counter
from collections.abc import Mapping
from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from inquest.domain.access import User
from inquest.domain.alerts import Acknowledgement, Alert, AlertOutcome, AlertSource
from inquest.domain.errors import ConflictError
from inquest.domain.events import Noted
from inquest.domain.incident import Incident
from inquest.intake.alerts.authentication import authenticate
from inquest.intake.alerts.folding import incident_for, widen
from inquest.intake.alerts.routing import is_ignored, project_for
from inquest.intake.alerts.vendors import read_alerts
from inquest.service import investigations
from inquest.service.context import Context
from inquest.store.base import now
from inquest.store.events import append_event, investigation_row
from inquest.store.tables.alerts import AlertDeliveryRow, AlertIncidentRow, AlertRow

_DELIVERIES_KEPT = timedelta(days=30)
_MOST_DESCRIBED = 5
_MOST_NOTED = 50


def receive(context: Context, source: AlertSource, headers: Mapping[str, str], body: bytes) -> Acknowledgement:
    delivery = authenticate(context.config, source, headers, body)
    alerts = sorted(read_alerts(source, body), key=lambda alert: alert.started_at or now())
    with context.database.write() as session:
        context.database.lock(session, "alerts")
        if delivery and _was_delivered(session, delivery):
            # Three refusals in a row make PagerDuty switch the subscription off, and its own retries look like this.
            if source == "pagerduty":
                return Acknowledgement(is_replay=True)
            raise ConflictError("This signed delivery was received before, so it is refused as a replay.")
        filed = [_file(context, session, alert) for alert in alerts]
    incidents = {incident.key: incident for _, incident in filed if incident}
    return Acknowledgement(
        outcomes=Counter(outcome for outcome, _ in filed),
        investigations=[
            incident.investigation_id or _investigate(context, incident) for incident in incidents.values()
        ],
    )


def start_pending(context: Context) -> None:
    """For incidents that were stored just before a crash, since some senders never try again."""
    pending = select(AlertIncidentRow).where(AlertIncidentRow.investigation_id.is_(None))
    with context.database.read() as session:
        incidents = session.scalars(pending).all()
    for incident in incidents:
        if incident.project in (context.config.projects or [context.config.project().name]):
            _investigate(context, incident)


def _was_delivered(session: Session, digest: str) -> bool:
    if session.get(AlertDeliveryRow, digest):
        return True
    session.execute(delete(AlertDeliveryRow).where(AlertDeliveryRow.received_at < now() - _DELIVERIES_KEPT))
    session.add(AlertDeliveryRow(digest=digest))
    return False


def _file(context: Context, session: Session, alert: Alert) -> tuple[AlertOutcome, AlertIncidentRow | None]:
    if is_ignored(context.config, alert):
        return "ignored", None
    if alert.is_resolved:
        return "resolved", _resolve(session, alert)
    known = session.get(AlertRow, alert.key)
    if known and known.incident_key:
        return "repeated", session.get(AlertIncidentRow, known.incident_key)
    row = known or AlertRow(key=alert.key, started_at=alert.started_at or now(), alert=alert.model_dump(mode="json"))
    project = project_for(context.config, alert)
    if project is None:
        session.add(row)
        return "unrouted", None
    start = row.started_at
    earlier = incident_for(session, context.config.alerts, project.name, alert, start)
    incident = earlier or AlertIncidentRow(
        key=alert.key, project=project.name, first_start=start, last_start=start, ties=[], place={}
    )
    known_ties = len(incident.ties)
    widen(incident, alert, start)
    if incident.investigation_id and known_ties < len(incident.ties) <= _MOST_NOTED:
        note = Noted(text=f"Another alert joined this incident: {_headline(alert)}")
        append_event(session, investigation_row(session, incident.investigation_id, lock=True), note)
    row.incident_key = incident.key
    session.add_all([incident, row])
    return "folded" if earlier else "started", incident


def _resolve(session: Session, alert: Alert) -> AlertIncidentRow | None:
    """Of something that was reopened, the notice does not say which firing it ends, so it ends them all."""
    identity, can_reopen, _ = alert.key.partition(" ")
    is_meant = AlertRow.key.startswith(identity) if can_reopen else AlertRow.key == identity
    firings = session.scalars(
        select(AlertRow).where(is_meant, AlertRow.incident_key.is_not(None)).order_by(AlertRow.started_at)
    ).all()
    for firing in firings:
        firing.alert = {**firing.alert, "is_resolved": True}
    return session.get(AlertIncidentRow, firings[-1].incident_key) if firings else None


def _investigate(context: Context, incident: AlertIncidentRow) -> str:
    """Safe to repeat: the incident's key gives one investigation."""
    earliest = select(AlertRow.alert).filter_by(incident_key=incident.key).order_by(AlertRow.started_at, AlertRow.key)
    with context.database.read() as session:
        first, *others = map(Alert.model_validate, session.scalars(earliest.limit(_MOST_NOTED)))
    also = [headline for headline in dict.fromkeys(map(_headline, others)) if headline != _headline(first)]
    described = Incident(
        description="\n".join([first.summary, *(f"Also firing: {headline}" for headline in also[:_MOST_DESCRIBED])]),
        project=incident.project,
        since=first.started_at,
        # One rule that fires for several services blames none of them.
        service=first.service if all(other.service in (None, first.service) for other in others) else None,
        alert=f"{first.source}: {first.name}",
        labels=first.labels,
    )
    project = context.config.project(incident.project if context.config.projects else None)
    sender = User(name=f"alert:{first.source}")
    started = investigations.start(context, sender, described, project, key=f"alert {incident.key}")
    with context.database.write() as session:
        session.execute(update(AlertIncidentRow).filter_by(key=incident.key).values(investigation_id=started))
    return started


def _headline(alert: Alert) -> str:
    return alert.summary.partition("\n")[0][:200]
