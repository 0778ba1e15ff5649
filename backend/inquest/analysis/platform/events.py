"""Kubernetes events, whose times stand in different fields by the component that sent them."""

from datetime import datetime

from inquest.sources.live.kubernetes import Object
from inquest.sources.live.readings import from_iso, iso


def first_seen(event: Object) -> datetime:
    return from_iso(event.get("firstTimestamp") or event.get("eventTime") or event["metadata"]["creationTimestamp"])


def last_seen(event: Object) -> datetime:
    text = (event.get("series") or {}).get("lastObservedTime") or event.get("lastTimestamp")
    return from_iso(text) if text else first_seen(event)


def describe_event(event: Object) -> str:
    subject, count = event["involvedObject"], event.get("count") or (event.get("series") or {}).get("count") or 1
    repeats = f" ({count} times until {iso(last_seen(event))})" if count > 1 else ""
    message = " ".join(event.get("message", "").split())
    return f"{iso(first_seen(event))} {event.get('reason')} on {subject['kind']} {subject['name']}: {message}{repeats}"
