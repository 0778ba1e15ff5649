"""Reads each vendor's payload. An authentic notice that is not about an alert, such as a ping, yields none."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from inquest.domain.alerts import Alert, AlertSource
from inquest.domain.errors import BadInputError
from inquest.domain.masking import mask, mask_json
from inquest.sources.times import epoch_seconds

_Fields = dict[str, Any]

_SERVICE_LABELS = (
    *("service", "service_name", "app", "application", "app_kubernetes_io_name"),
    *("deployment", "statefulset", "daemonset", "container", "job"),
)
# In a cluster's alerts, `service` and `job` often name what was scraped, not what is unwell.
_EXPORTER = re.compile(r"kube-state-metrics|kubelet|cadvisor|blackbox|[-_]exporter$")
_MAX_LABELS = 100
_NAME_CHARACTERS = 300
_SUMMARY_CHARACTERS = 2000
_CLOCK_SKEW = timedelta(minutes=5)


def read_alerts(source: AlertSource, body: bytes) -> list[Alert]:
    try:
        return [_alert(source, **fields) for fields in _READERS[source](json.loads(body))]
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0][:100]
        raise BadInputError(f"The body is not {source}'s JSON payload ({problem}); see docs/alerts.md.") from error


def _alertmanager(payload: _Fields) -> Iterator[_Fields]:
    grouping = payload.get("groupLabels") or {}
    for alert in payload["alerts"]:
        labels, notes, start = alert["labels"], alert.get("annotations") or {}, _time(alert.get("startsAt"))
        is_grouped = grouping and all(labels.get(name) == value for name, value in grouping.items())
        yield {
            "identity": [sorted(labels.items()), start or _today()],
            "name": labels.get("alertname"),
            "texts": [notes.get("summary"), notes.get("description") or notes.get("message")],
            "labels": labels,
            "group": json.dumps(grouping, sort_keys=True) if is_grouped else None,
            "started_at": start,
            "is_resolved": (alert.get("status") or payload.get("status")) == "resolved",
            "url": alert.get("generatorURL"),
        }


def _pagerduty(payload: _Fields) -> Iterator[_Fields]:
    event = payload["event"]
    if event["event_type"] not in ("incident.triggered", "incident.reopened", "incident.resolved"):
        return
    incident = event["data"]
    reopened = event["occurred_at"] if event["event_type"] == "incident.reopened" else None
    named = {"service": incident.get("service"), "priority": incident.get("priority")}
    named["team"] = next(iter(incident.get("teams") or []), None)
    yield {
        "identity": incident["id"],
        "firing": _time(reopened) or "first",
        "name": incident["title"],
        "labels": {"urgency": incident.get("urgency"), **{key: (of or {}).get("summary") for key, of in named.items()}},
        "started_at": _time(reopened or incident.get("created_at") or event.get("occurred_at")),
        "is_resolved": event["event_type"] == "incident.resolved",
        "url": incident.get("html_url"),
    }


def _sentry(payload: _Fields) -> Iterator[_Fields]:
    # The header that names the kind is not signed, so the kind is read from the body.
    action, data = payload["action"], payload["data"]
    if "metric_alert" in data:
        alert = data["metric_alert"]
        rule, project = alert.get("alert_rule") or {}, next(iter(alert.get("projects") or []), None)
        yield {
            "identity": ["metric", alert["id"]],
            "name": rule.get("name"),
            "texts": [data.get("description_title"), data.get("description_text")],
            "labels": {"project": project, "service": project, "environment": rule.get("environment")},
            "started_at": _time(alert.get("date_started")),
            "is_resolved": action == "resolved",
            "url": data.get("web_url"),
        }
    elif "event" in data and action == "triggered":
        event = data["event"]
        labels = {"project_id": event.get("project"), "release": event.get("release"), **dict(event.get("tags") or [])}
        yield _sentry_issue(event, event["issue_id"], _time(event.get("datetime") or event.get("timestamp")), labels)
    elif "issue" in data and action in ("created", "unresolved", "resolved"):
        issue = data["issue"]
        project, start = (
            issue.get("project") or {},
            _time(issue.get("firstSeen" if action == "created" else "lastSeen")),
        )
        labels = {"project_id": project.get("id"), "project": project.get("slug"), "service": project.get("slug")}
        fields = _sentry_issue(issue, issue["id"], start, {**labels, "level": issue.get("level")})
        # One that comes back after it was resolved is news, even on the same day.
        firing = start if action == "unresolved" and start else fields["firing"]
        yield {**fields, "firing": firing, "is_resolved": action == "resolved"}


def _sentry_issue(about: _Fields, issue_id: object, start: datetime | None, labels: _Fields) -> _Fields:
    return {
        "identity": str(issue_id),
        # An issue keeps its id for life, so one that alerts again on another day is news.
        "firing": start.date() if start else _today(),
        "name": about["title"],
        "texts": [" in ".join(filter(None, [about["title"], about.get("culprit")]))],
        "labels": labels,
        "started_at": start,
        "url": about.get("web_url"),
    }


def _datadog(payload: _Fields) -> Iterator[_Fields]:
    labels = {**_tags(payload.get("tags")), **_tags(payload.get("scope"))}
    labels |= {key: payload[key] for key in ("service", "host", "priority", "monitor_id") if payload.get(key)}
    yield {
        "identity": payload["cycle_key"] or payload["id"],
        "name": re.sub(r"^(\[[^\]]*\]\s*)+", "", payload["title"]),
        "texts": [payload["title"], re.sub(r"@webhook-\S+", "", payload.get("text") or "")],
        "labels": labels,
        "started_at": _time(payload.get("date")),
        "is_resolved": payload["transition"] == "Recovered",
        "url": payload.get("link"),
    }


def _dynatrace(payload: _Fields) -> Iterator[_Fields]:
    details = payload.get("ProblemDetailsJSONv2") or {}
    entities = payload.get("ImpactedEntities") or []
    named = {kind.lower(): one["name"] for one in entities[::-1] if (kind := one.get("type")) in ("SERVICE", "HOST")}
    affected = ", ".join(entity["name"] for entity in entities[:5])
    yield {
        "identity": payload["PID"],
        "name": payload["ProblemTitle"],
        "texts": [" on ".join(filter(None, [payload["ProblemTitle"], affected]))],
        "labels": {"severity": payload.get("ProblemSeverity"), **named, **_tags(payload.get("Tags"))},
        "started_at": _time(details.get("startTime")),
        "is_resolved": payload["State"] != "OPEN",
        "url": payload.get("ProblemURL"),
    }


_READERS: dict[AlertSource, Callable[[_Fields], Iterator[_Fields]]] = {
    "alertmanager": _alertmanager,
    "grafana": _alertmanager,
    "pagerduty": _pagerduty,
    "sentry": _sentry,
    "datadog": _datadog,
    "dynatrace": _dynatrace,
}


def _alert(
    source: AlertSource,
    identity: object,
    name: object,
    labels: Mapping[str, object],
    firing: object = None,
    texts: list[object] | None = None,
    group: str | None = None,
    url: object = None,
    **state: Any,
) -> Alert:
    """Everything that a sender wrote is masked and bounded here, before it is stored.

    `firing` tells apart the firings of something that keeps its `identity` when it is reopened.
    """
    digest = hashlib.sha256(json.dumps([source, identity], default=str).encode()).hexdigest()
    given = mask_json({key: str(value) for key, value in list(labels.items())[:_MAX_LABELS] if value not in (None, "")})
    clean = {_line(key): _line(value) for key, value in given.items()}
    title = _line(name) or "Alert"
    service = next((clean[key] for key in _SERVICE_LABELS if key in clean and not _EXPORTER.search(clean[key])), None)
    lines = [line for text in texts or [] if (line := _line(text, _SUMMARY_CHARACTERS))]
    return Alert(
        source=source,
        key=f"{digest} {firing}" if firing else digest,
        name=title,
        summary="\n".join(dict.fromkeys(lines))
        or (f"{title} on {service}" if service and service not in title else title),
        labels=clean,
        service=service,
        group=_line(group) or None,
        url=_line(url, _SUMMARY_CHARACTERS) if str(url).startswith(("http://", "https://")) else None,
        **state,
    )


def _line(text: object, limit: int = _NAME_CHARACTERS) -> str:
    storable = str(text or "")[: 4 * limit].replace("\0", "").encode(errors="replace").decode()
    return " ".join(mask(storable).split())[:limit]


def _tags(text: str | None) -> dict[str, str]:
    return {key.strip(): value.strip() for key, _, value in (tag.partition(":") for tag in (text or "").split(","))}


def _time(value: object) -> datetime | None:
    """None for a time that is absent, unreadable, a placeholder such as the year 1, or in the future."""
    try:
        if re.fullmatch(r"[\d.]+", str(value)):
            moment = datetime.fromtimestamp(epoch_seconds(float(str(value))), UTC)
        else:
            moment = datetime.fromisoformat(str(value))
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment.year > 1970 and moment <= datetime.now(UTC) + _CLOCK_SKEW else None


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
