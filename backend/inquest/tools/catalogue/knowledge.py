"""Tools that read docs, runbooks, past incidents and notes. None of them waits for an embedding model."""

import shlex
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from inquest.domain.evidence import ToolStatus
from inquest.domain.incident import Gap
from inquest.domain.knowledge import DocumentMatch, DocumentSurvey, MemorySurvey, Passage, Recalled, RecalledNote
from inquest.domain.report import RelatedIncident
from inquest.knowledge.recall import Situation, fitting_notes, similar_incidents
from inquest.knowledge.signs import sign_of
from inquest.sources.times import zone_named
from inquest.tools.knowledge import has_memory, store, troubling_patterns
from inquest.tools.repository import deployed_revision
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

if TYPE_CHECKING:
    from inquest.knowledge.shelves import Shelf

_ENTRIES_COMPARED = 1000
_PATTERNS_LOOKED_UP = 4
_PASSAGES_SHOWN = 5

Query = Annotated[str, Field(pattern=r"\w", max_length=1000)]


@tool("docs", "docs", lambda workspace: workspace.project.docs or workspace.project.repo)
def search_docs(workspace: Workspace, query: Query) -> ToolResult:
    """Search runbooks, docs and code in plain words."""
    from inquest.knowledge.shelves import docs_shelves, repository_shelves

    project = workspace.project
    in_repository = repository_shelves(project, deployed_revision(workspace)) if project.repo else []
    return _search(workspace, [*docs_shelves(project), *in_repository], query)


@tool("memory", available=has_memory)
def search_incidents(workspace: Workspace, query: Query) -> ToolResult:
    """Search past incidents and engineers' notes."""
    from inquest.knowledge.shelves import memory_shelves

    return _search(workspace, memory_shelves(store(workspace), workspace.project), query)


@tool("docs", "docs", lambda workspace: workspace.project.docs, for_model=False)
def survey_docs(workspace: Workspace) -> ToolResult:
    """Look the symptoms up in the runbooks and postmortems."""
    from inquest.knowledge.runbooks import as_past_incident, best_sentence, passages_about
    from inquest.knowledge.shelves import docs_shelves

    database, shelves = store(workspace), docs_shelves(workspace.project)
    gaps = _refresh(workspace, shelves)
    survey, cited = DocumentSurvey(), {}
    for pattern, wordings in _wordings(workspace).items():
        found_for = {p.path: p for wording in wordings for p in passages_about(database, shelves, wording)}
        for passage in _allowed(workspace, list(found_for.values()))[:2]:
            cited[passage.citation] = passage
            quote = best_sentence(passage, " ".join(wordings))
            survey.matches.append(
                DocumentMatch(pattern=pattern, citation=passage.citation, title=passage.title, quote=quote)
            )
    for passage in {passage.path: passage for passage in cited.values()}.values():
        if past := as_past_incident(database, shelves, passage):
            survey.related.append(past)
    found = list(cited.values())
    summary = f"Passages that speak of the symptoms: {len(found)}"
    return ToolResult(_render(summary, found), summary, _how_to_see(found), "ok" if found else "empty", survey, gaps)


@tool("memory", available=has_memory, for_model=False)
def survey_memory(workspace: Workspace) -> ToolResult:
    """Recall similar incidents and engineers' notes."""
    from inquest.knowledge import memory

    database, project = store(workspace), workspace.project.name
    now, survey, lines = _situation(workspace), MemorySurvey(), []
    entries = memory.entries(database, project, without_rejected=True, limit=_ENTRIES_COMPARED)
    for entry, similarity in similar_incidents(now, entries):
        is_confirmed = entry.review == "confirmed"
        standing = f"confirmed by {entry.reviewed_by}" if is_confirmed else "an unconfirmed guess"
        line = _one_line(f"{entry.occurred_at:%Y-%m-%d} “{entry.title}”, {standing}: {entry.cause or 'no cause found'}")
        lines += [line, *([f"  Fix: {_one_line(entry.fix)}"] if entry.fix else [])]
        lines += [f"  Found by: {step}" for step in entry.path[:3] if is_confirmed]
        survey.related.append(
            RelatedIncident(
                id=entry.id, title=entry.title, cause=entry.cause, confirmed=is_confirmed, similarity=similarity
            )
        )
        survey.confirmed += [Recalled(entry=entry, quote=line)] if is_confirmed else []
    for note in fitting_notes(now, memory.notes(database, project)):
        lines.append(_one_line(f"Note by {note.author}, {note.updated_at:%Y-%m-%d}: {note.text}"))
        survey.notes.append(RecalledNote(note=note, quote=lines[-1]))
    summary = f"Similar incidents: {len(survey.related)}; notes that apply: {len(survey.notes)}"
    how_to_see = shlex.join(["inquest", "search", "--", _one_line(workspace.incident.description)[:200]])
    return ToolResult("\n".join([summary, *lines]), summary, how_to_see, "ok" if lines else "empty", survey)


def _wordings(workspace: Workspace) -> dict[str | None, list[str]]:
    """By log pattern. A runbook may give an error in general, or with the host and path that a record names."""
    logged: dict[str | None, list[str]] = {
        pattern.id: list(dict.fromkeys([sign_of(pattern).text, pattern.example.message.partition("\n")[0][:300]]))
        for pattern in troubling_patterns(workspace)[:_PATTERNS_LOOKED_UP]
    }
    return logged | {None: [workspace.incident.description]}


def _situation(workspace: Workspace) -> Situation:
    incident, since = workspace.incident, workspace.window.since
    return Situation(
        description=incident.description,
        symptoms=[sign_of(pattern) for pattern in troubling_patterns(workspace)],
        service=incident.service or incident.labels.get("service") or workspace.service,
        alert=incident.alert,
        onset=since and since.astimezone(zone_named(workspace.project.timezone)),
    )


def _search(workspace: Workspace, shelves: "list[Shelf]", query: str) -> ToolResult:
    from inquest.knowledge.embedders import loaded_embedder
    from inquest.knowledge.search import search

    gaps = _refresh(workspace, shelves)
    result = search(store(workspace), shelves, query, loaded_embedder(workspace.config), _PASSAGES_SHOWN)
    found = _allowed(workspace, result.passages)
    summary = f"The best {len(found)} passages" if found else "No passage matches"
    summary += f", by {result.method} search"
    status: ToolStatus = "ok" if found else "empty"
    return ToolResult(_render(summary, found), summary, _how_to_see(found), status, found, gaps + result.gaps)


def _allowed(workspace: Workspace, passages: list[Passage]) -> list[Passage]:
    """A postmortem among the docs is memory too, and may tell the very story that is being checked."""
    from inquest.knowledge.runbooks import is_of_past_incident

    return [p for p in passages if workspace.incident.use_memory or p.kind != "doc" or not is_of_past_incident(p)]


def _refresh(workspace: Workspace, shelves: "list[Shelf]") -> list[Gap]:
    from inquest.knowledge.indexing import refresh, time_limit

    return refresh(store(workspace), shelves, time_limit(workspace.config.knowledge.index_seconds))


def _render(summary: str, passages: list[Passage]) -> str:
    return "\n\n".join([summary, *(f"{passage.citation} {passage.title}\n{passage.text}" for passage in passages)])


def _how_to_see(passages: list[Passage]) -> str:
    commands = [
        f"git show {shlex.quote(f'{p.commit[:12]}:{p.path}')} | sed -n {p.first_line},{p.last_line}p"
        if p.commit
        else f"sed -n {p.first_line},{p.last_line}p {shlex.quote(p.path)}"
        for p in passages
        if p.kind in ("doc", "code")
    ]
    return "; ".join(commands)


def _one_line(text: str) -> str:
    return " ".join(text.split())
