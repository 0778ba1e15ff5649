"""Who calls whom and what runs where, from a table or from JSON."""

from pathlib import Path
from typing import Any

from inquest.domain.errors import BadInputError
from inquest.sources.telemetry.columns import Columns, open_columns, plain
from inquest.sources.telemetry.documents import is_json, read_documents, shaped_as
from inquest.sources.telemetry.records import HOST_LABELS, SERVICE_LABELS, Topology

_CALLER = ("caller", "source", "from", "parent", "client", "src", *SERVICE_LABELS)
_CALLEE = ("callee", "target", "to", "child", "destination", "dst", "depends_on", "dependency")


def read_topology(path: Path) -> Topology:
    if is_json(path):
        documents = read_documents(path)
        with shaped_as(path, 'a list of {"caller", "callee"}, or a map from each service to those it calls'):
            return _topology([row for document in documents for row in _json_rows(document)], path)
    with open_columns(path, None, keep_text=lambda heading: True) as columns:
        return _topology(_table_rows(columns), path)


def _json_rows(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, list):
        caller, callee = document
        return [{"caller": caller, "callee": callee}]
    if lists := [document[key] for key in ("data", "edges", "links", "calls", "hosts") if key in document]:
        return [row for entries in lists for entry in entries for row in _json_rows(entry)]
    if all(isinstance(callees, list) for callees in document.values()):
        return [{"caller": caller, "callee": callee} for caller, callees in document.items() for callee in callees]
    return [document]


def _table_rows(columns: Columns) -> list[dict[str, Any]]:
    headings = list(columns.table.columns)
    rows = columns.select(*map(columns.text, headings))
    if len(headings) > 2 and {row[0] for row in rows} == set(headings[1:]):  # an adjacency matrix
        cells = ((row[0], callee, cell) for row in rows for callee, cell in zip(headings[1:], row[1:], strict=True))
        return [{"caller": caller, "callee": callee} for caller, callee, cell in cells if cell.strip("0.,")]
    return [dict(zip(headings, row, strict=True)) for row in rows]


def _topology(rows: list[dict[str, Any]], path: Path) -> Topology:
    topology = Topology()
    for row in rows:
        cells = {plain(key): str(value) for key, value in row.items() if value}
        caller, callee, host = (
            next((cells[plain(name)] for name in names if plain(name) in cells), None)
            for names in (_CALLER, _CALLEE, (*HOST_LABELS, "pod"))
        )
        if caller and callee and caller != callee:
            topology.calls.add((caller, callee))
        if caller and host:
            topology.placements.add((caller, host))
    if not topology.calls and not topology.placements:
        raise BadInputError(f"{path} names no calls; give it the columns caller and callee, or service and host.")
    return topology
