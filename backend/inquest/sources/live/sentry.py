"""Sentry: error events, with the frames, local variables and request from which the lab replays a failure."""

import json
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from inquest.domain.logs import Level, LogRecord, StackTrace
from inquest.settings.live import SentrySettings
from inquest.sources.http import HttpSource, Page, collect, collect_each, well_formed
from inquest.sources.live.readings import Period, connect, from_iso, iso
from inquest.sources.logs.sentry import sentry_stack

_MAX_ISSUES = 20
_MAX_EVENTS_OF_AN_ISSUE = 300
_SCRUBBED = "[Filtered]"
_LEVELS: dict[str, Level] = {"debug": "debug", "info": "info", "warning": "warning", "fatal": "critical"}


def describe(settings: SentrySettings, period: Period) -> str:
    return f"Sentry at {settings.url}: {settings.query or 'all issues'} of {settings.organization} {period}"


def read_events(settings: SentrySettings, period: Period, limit: int) -> Page[LogRecord]:
    issues_path = f"/api/0/organizations/{quote(settings.organization, safe='')}/issues/"
    times = {"start": iso(period.start), "end": iso(period.end)}
    with connect("Sentry", settings) as http, well_formed("Sentry"):
        # An empty query, unlike none, lifts Sentry's default filter.
        search = {**times, "query": settings.query, "project": settings.projects or -1, "sort": "freq"}
        issues = collect(partial(_page, http, issues_path, search), min(limit, _MAX_ISSUES))
        share = min(_MAX_EVENTS_OF_AN_ISSUE, limit // max(1, len(issues.items)))
        found = collect_each(partial(_events, http, issues_path, times, share), issues.items)
    found.notices += issues.notices
    if issues.more:
        found.notices.append(f"Only the {len(issues.items)} most frequent issues were read; narrow the query.")
    found.items.sort(key=lambda record: record.time or period.start)
    for line, record in enumerate(found.items, 1):
        record.line = line
    return found


def _events(
    http: HttpSource, issues_path: str, times: dict[str, str], limit: int, issue: dict[str, Any]
) -> Page[LogRecord]:
    with well_formed(http.name):
        path = f"{issues_path}{quote(issue['id'], safe='')}/events/"
        events = collect(partial(_page, http, path, {**times, "full": "true"}), limit)
        if events.more:
            events.notices.append(f"Only the last {limit} events and the first of issue {issue['id']} were read.")
            # The first event tells a new error from an old one.
            events.absorb(lambda: Page([http.get(f"{path}oldest/")]))
        return Page([_record(event, issue) for event in events.items], None, events.notices)


def _page(http: HttpSource, path: str, params: dict[str, Any], cursor: str | None, _: int) -> Page[dict[str, Any]]:
    reply = http.request("GET", path, params={**params, "cursor": cursor})
    items = http.decode(reply)
    if not isinstance(items, list):
        raise TypeError("a list was expected")
    # There is always a next link; only `results` says whether it leads anywhere.
    link = reply.links.get("next", {})
    return Page(items, link["cursor"] if link.get("results") == "true" else None)


def _record(event: dict[str, Any], issue: dict[str, Any]) -> LogRecord:
    entries = {entry["type"]: entry["data"] for entry in event.get("entries") or []}
    tags = {tag["key"]: tag["value"] for tag in event.get("tags") or []}
    time, level = from_iso(event["dateCreated"]), _LEVELS.get(tags.get("level", ""), "error")
    stack = sentry_stack((entries.get("exception") or {}).get("values") or [], event.get("platform") or "python")
    fields = {
        **_request(entries.get("request") or {}),
        "host": tags.get("server_name"),
        "release": (event.get("release") or {}).get("version") or tags.get("release"),
        "trace_id": ((event.get("contexts") or {}).get("trace") or {}).get("trace_id"),
        "issue": issue["id"],
    }
    fields = {key: value for key, value in fields.items() if value is not None}
    service, message = (issue.get("project") or {}).get("slug"), event.get("message") or event["title"]
    shown = {key: value for key, value in fields.items() if key != "headers"}
    headline = f"{iso(time)} {level.upper()} {service or '-'} {message} {json.dumps(shown, ensure_ascii=False)}"
    raw = "\n".join([headline, *_traceback(stack)])
    return LogRecord("Sentry", 0, message, raw, time, level, service, fields, stack)


def _request(request: dict[str, Any]) -> dict[str, Any]:
    if not request.get("url"):
        return {}
    query = request.get("query") or ""
    query = query if isinstance(query, str) else urlencode([tuple(pair) for pair in query if pair])
    headers = dict(pair for pair in request.get("headers") or [] if pair and pair[1] != _SCRUBBED)
    return {
        "method": request.get("method"),
        "path": urlsplit(request["url"]).path + (f"?{query}" if query else ""),
        "headers": headers or None,
        "body": request.get("data"),
    }


def _traceback(stack: StackTrace | None) -> list[str]:
    if stack is None:
        return []
    lines = ["Traceback (most recent call last):"]
    for frame in stack.frames:
        lines.append(f'  File "{frame.path}", line {frame.line}, in {frame.function}')
        lines += [f"    {frame.code}"] if frame.code else []
    if stack.frames and stack.frames[-1].variables:
        lines.append(f"    locals: {json.dumps(stack.frames[-1].variables, ensure_ascii=False)}")
    return [*lines, f"{stack.error_type}: {stack.message}"]
