"""Spans from OTLP JSON, Jaeger JSON and tables."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from inquest.sources.telemetry.columns import Columns, open_columns, plain
from inquest.sources.telemetry.documents import is_json, read_documents, shaped_as
from inquest.sources.telemetry.records import HOST_LABELS, SERVICE_LABELS, Span, workload_of

_PER_MILLISECOND = {"ms": 1, "millis": 1, "us": 1e3, "µs": 1e3, "micros": 1e3, "ns": 1e6, "nano": 1e6, "s": 1e-3}
_DURATION = (*(f"{name}_{unit}" for name in ("duration", "latency") for unit in _PER_MILLISECOND), "duration_seconds")
_START = ("start", "start_time", "start_time_unix_nano", "start_time_millis", "timestamp", "time")
_END = ("end", "end_time", "end_time_unix_nano")
_MEASURED = {plain(name) for name in (*_DURATION, *_START, *_END, "duration", "latency")}
_FAILED = re.compile(r"(?i)(status_code_)?error|err|fail(ed|ure)?|true|2|5\d\d|unavailable|internal|deadline_exceeded")
_URL_HOST = re.compile(r"\w+://(?:[^/@]*@)?([\w.-]+)")
_CLUSTER_DOMAIN = re.compile(r"\.[\w-]+\.svc\b.*")
_NO_PARENT = re.compile(r"(?i)0*|root|null|none|nan|n/?a|-1?")


def read_traces(path: Path, zone: str | None = None) -> tuple[list[Span], list[str]]:
    """The file's spans, and what was assumed to read them."""
    if is_json(path):
        documents = read_documents(path)
        with shaped_as(path, "OTLP JSON, Jaeger JSON, CSV or Parquet"):
            return [span for document in documents for span in json_spans(document)], []
    with open_columns(path, zone, lambda heading: plain(heading.split("(")[0]) not in _MEASURED) as columns:
        return _table_spans(columns), columns.table.notes


def json_spans(document: Any) -> list[Span]:
    """The spans of an OTLP export, of an answer of Jaeger's `/api/traces`, or of one Jaeger trace."""
    document = document.get("result", document)
    for key in ("resourceSpans", "resource_spans", "batches"):
        if key in document:
            return [span for batch in document[key] for span in _otlp_spans(batch)]
    traces = [document] if "spans" in document else document["data"] or []
    return [span for trace in traces for span in _jaeger_spans(trace)]


def _otlp_spans(batch: Any) -> Iterator[Span]:
    batch = _camel_case(batch)
    resource = _otlp_attributes(batch.get("resource") or {})
    for scope in batch.get("scopeSpans") or batch.get("instrumentationLibrarySpans") or []:
        for span in map(_camel_case, scope.get("spans") or []):
            attributes = resource | _otlp_attributes(span)
            for event in span.get("events") or []:
                attributes |= _otlp_attributes(event)
            status = span.get("status") or {}
            start, end = int(span["startTimeUnixNano"]), int(span["endTimeUnixNano"])
            yield Span(
                trace_id=str(span["traceId"]),
                span_id=str(span["spanId"]),
                parent_id=_parent(span.get("parentSpanId")),
                service=str(resource.get("service.name") or "unknown"),
                operation=str(span.get("name") or ""),
                start=_epoch(start / 1e9),
                duration_ms=(end - start) / 1e6,
                error=_error(bool(_FAILED.fullmatch(str(status.get("code")))), status.get("message"), attributes),
                host=_first(attributes, "k8s.node.name", "host.name"),
                peer=_peer(attributes, span.get("kind")),
            )


def _camel_case(message: Any) -> dict[str, Any]:
    """Protobuf's JSON allows both spellings of a field."""
    return {re.sub(r"_(.)", lambda m: m[1].upper(), k) if "_" in k else k: value for k, value in message.items()}


def _otlp_attributes(holder: Any) -> dict[str, Any]:
    return {a["key"]: next(iter((a.get("value") or {}).values()), None) for a in holder.get("attributes") or []}


def _jaeger_spans(trace: Any) -> Iterator[Span]:
    for span in trace["spans"]:
        process = span.get("process") or trace["processes"][span["processID"]]
        logged = [tag for log in span.get("logs") or [] for tag in log.get("fields") or []]
        tags = {
            tag["key"]: tag.get("value") for tag in [*(process.get("tags") or []), *logged, *(span.get("tags") or [])]
        }
        parents = sorted(span.get("references") or [], key=lambda reference: reference.get("refType") != "CHILD_OF")
        failed = any(_FAILED.fullmatch(str(tags.get(key))) for key in ("error", "otel.status_code"))
        yield Span(
            trace_id=str(span["traceID"]),
            span_id=str(span["spanID"]),
            parent_id=_parent(parents[0]["spanID"] if parents else span.get("parentSpanID")),
            service=str(process["serviceName"]),
            operation=str(span.get("operationName") or ""),
            start=_epoch(float(span["startTime"]) / 1e6),
            duration_ms=float(span["duration"]) / 1e3,
            error=_error(failed, _first(tags, "otel.status_description", "error.message"), tags),
            host=_first(tags, "k8s.node.name", "host.name", "hostname"),
            peer=_peer(tags, tags.get("span.kind")),
        )


def _epoch(seconds: float) -> float:
    if not 0 <= seconds < 1e11:
        raise ValueError(f"a span starts at {seconds:g} s, which is no date")
    return seconds


def _parent(written: object) -> str | None:
    return None if _NO_PARENT.fullmatch(str(written)) else str(written)


def _first(attributes: Mapping[str, Any], *keys: str) -> str | None:
    return next((str(attributes[key]) for key in keys if attributes.get(key)), None)


def _peer(attributes: Mapping[str, Any], kind: object) -> str | None:
    named = _first(attributes, "peer.service", "db.system.name", "db.system")
    # On a server's span, an address is its own.
    if named or kind not in (3, "SPAN_KIND_CLIENT", "client"):
        return named
    url = _URL_HOST.match(_first(attributes, "url.full", "http.url") or "")
    host = _first(attributes, "server.address", "net.peer.name", "peer.hostname") or (url[1] if url else None)
    return host and _CLUSTER_DOMAIN.sub("", host)


def _error(failed: bool, message: object, attributes: Mapping[str, Any]) -> str | None:
    code = _first(attributes, "http.response.status_code", "http.status_code") or ""
    answered = f"HTTP {code}" if code.startswith("5") else None
    if not failed:
        return answered
    return str(message or _first(attributes, "exception.message", "exception.type") or answered or "error")


def _table_spans(columns: Columns) -> list[Span]:
    start = columns.seconds(columns.require(_START))
    pod = None if columns.find(SERVICE_LABELS) else columns.find(["pod", "pod_name"])
    texts = [
        columns.require(["trace_id", "trace"]),
        columns.require(["span_id", "span", "id"]),
        columns.find(["parent_id", "parent_span_id", "parent"]),
        pod or columns.require(SERVICE_LABELS),
        columns.find(["operation", "operation_name", "name", "span_name"]),
        columns.find(["status", "status_code", "error", "http_status"]),
        columns.find(HOST_LABELS),
    ]
    duration = _duration(columns, start)
    rows = columns.select(*map(columns.text, texts), start, duration, rest=f"WHERE {start} + {duration} IS NOT NULL")
    if skipped := columns.table.rows - len(rows):
        columns.table.notes.append(f"{skipped:,} rows without a start or a duration were left out.")
    errors = {status: f"status {status}" for status in {row[5] for row in rows} if _FAILED.fullmatch(status)}
    return [
        Span(
            trace,
            span,
            _parent(parent),
            workload_of(service) if pod else service,
            name,
            at,
            ms,
            errors.get(status),
            host or None,
        )
        for trace, span, parent, service, name, status, host, at, ms in rows
    ]


def _duration(columns: Columns, start: str) -> str:
    """SQL for milliseconds."""
    named = columns.find(_DURATION)
    if named is None and (end := columns.find(_END)):
        return f"round(({columns.seconds(end)} - {start}) * 1000, 3)"
    column = named or columns.require(["duration", "latency"])
    unit = re.sub("^(duration|latency)", "", plain(column)).replace("seconds", "s")
    if unit not in _PER_MILLISECOND:
        # Exporters that give the start in epoch micro- or nanoseconds give the duration in the same unit.
        begins = columns.require(_START)
        [(latest,)] = columns.select(f"max({columns.number(begins)})") if columns.is_number(begins) else [(0,)]
        unit = "ns" if (latest or 0) > 1e17 else "us" if (latest or 0) > 1e14 else "ms"
        columns.table.notes.append(f"Column {column} names no unit and was read as {unit}; duration_ms names one.")
    return f"{columns.number(column)} / {_PER_MILLISECOND[unit]}"
