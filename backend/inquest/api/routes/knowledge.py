"""Search, remembered incidents and notes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request

from inquest.api.access import Ctx, Responder, Viewer
from inquest.domain.base import Model
from inquest.domain.knowledge import Kind, MemoryEntry, Note, PastPostmortem, SearchResult
from inquest.service import knowledge, memory, notes
from inquest.service.indexer import Indexer
from inquest.service.projects import choose_project


@asynccontextmanager
async def _indexing(_: FastAPI) -> AsyncIterator[dict[str, Indexer]]:
    with closing(Indexer()) as indexer:
        yield {"indexer": indexer}


router = APIRouter(prefix="/knowledge", tags=["knowledge"], lifespan=_indexing)


class Confirmation(Model):
    cause: str | None = None
    fix: str | None = None


class NoteText(Model):
    text: str
    service: str | None = None


class MemoryEntries(Model):
    items: list[MemoryEntry]
    total: int


class Notes(Model):
    items: list[Note]


@router.get("/search")
def search_knowledge(
    user: Viewer, context: Ctx, request: Request, q: str, project: str | None = None, kind: Kind | None = None
) -> SearchResult:
    """Docs, code, issues, past incidents and notes, best first."""
    indexer: Indexer = request.state.indexer
    result = knowledge.search(context, user, choose_project(context, user, project, "viewer"), q, kind)
    indexer.explain(context, result)
    indexer.wake(context)
    return result


@router.get("/incidents")
def list_memory(
    user: Viewer, context: Ctx, project: str | None = None, limit: Annotated[int, Query(ge=1)] = 25
) -> MemoryEntries:
    """Newest first."""
    entries = memory.entries(context, user, project)
    return MemoryEntries(items=entries[:limit], total=len(entries))


@router.post("/incidents")
def import_postmortem(user: Responder, context: Ctx, body: PastPostmortem) -> MemoryEntry:
    """Remembers an incident that was never investigated here, as confirmed."""
    return memory.import_postmortem(context, user, body)


@router.get("/incidents/{entry_id}")
def get_memory(user: Viewer, context: Ctx, entry_id: str) -> MemoryEntry:
    """An investigation's entry has the investigation's id."""
    return memory.get(context, user, entry_id)


@router.post("/incidents/{entry_id}/confirm")
def confirm_memory(user: Responder, context: Ctx, entry_id: str, body: Confirmation) -> MemoryEntry:
    """With a cause or a fix, corrects the entry as well."""
    return memory.confirm(context, user, entry_id, body.cause, body.fix)


@router.post("/incidents/{entry_id}/dismiss")
def reject_memory(user: Responder, context: Ctx, entry_id: str) -> MemoryEntry:
    return memory.reject(context, user, entry_id)


@router.get("/notes")
def list_notes(user: Viewer, context: Ctx, project: str | None = None) -> Notes:
    return Notes(items=notes.notes(context, user, project))


@router.post("/notes")
def add_note(user: Responder, context: Ctx, body: NoteText, project: str | None = None) -> Note:
    return notes.add(context, user, project, body.text, body.service)


@router.put("/notes/{note_id}")
def edit_note(user: Responder, context: Ctx, note_id: str, body: NoteText) -> Note:
    return notes.edit(context, user, note_id, body.text, body.service)


@router.delete("/notes/{note_id}", status_code=204)
def remove_note(user: Responder, context: Ctx, note_id: str) -> None:
    notes.remove(context, user, note_id)
