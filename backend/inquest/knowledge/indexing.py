"""Keeps the stored chunks in step with their documents."""

import difflib
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from pathlib import PurePosixPath

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from inquest.domain.errors import InquestError
from inquest.domain.incident import Gap
from inquest.domain.masking import mask
from inquest.knowledge.chunking import Chunk, chunk
from inquest.knowledge.shelves import Document, Shelf, digest_of
from inquest.knowledge.terms import terms_of
from inquest.store.base import now
from inquest.store.database import Database
from inquest.store.tables.knowledge import ChunkRow, DocumentRow

STILL_INDEXING = "The index is not complete"

_UNREADABLE_SHOWN = 3


def refresh(database: Database, shelves: Sequence[Shelf], should_stop: Callable[[], bool] = lambda: False) -> list[Gap]:
    """Index what is new or changed, and forget what is gone. Work that is cut short goes on at the next call."""
    unreadable: list[Gap] = []
    waiting = 0
    for shelf in shelves:
        try:
            changed = _changed_documents(database, shelf)
        except (InquestError, OSError) as error:
            unreadable.append(Gap(what="Some documents could not be listed", why=str(error)))
            continue
        for number, document in enumerate(changed):
            if should_stop():
                waiting += len(changed) - number
                break
            try:
                text = document.read()
            except InquestError as error:
                unreadable.append(Gap(what="A document could not be read", why=str(error)))
                with database.write() as session:
                    session.execute(delete(DocumentRow).filter_by(collection=shelf.collection, path=document.path))
            else:
                _store(database, shelf, document, text)
    why = f"{waiting:,} documents are not indexed yet; run `inquest index`, or search again."
    return unreadable[:_UNREADABLE_SHOWN] + ([Gap(what=STILL_INDEXING, why=why)] if waiting else [])


def time_limit(seconds: float) -> Callable[[], bool]:
    """A `should_stop` whose clock starts when it is first asked, so that each refresh makes some headway."""
    deadline = cache(lambda: time.monotonic() + seconds)
    return lambda: time.monotonic() > deadline()


def forget_others(database: Database, shelves: Sequence[Shelf], before: datetime) -> None:
    """Drop what single runs indexed long ago. It is indexed again if it is ever asked for."""
    is_other = DocumentRow.collection.not_in([shelf.collection for shelf in shelves])
    with database.write() as session:
        session.execute(delete(DocumentRow).where(is_other, DocumentRow.indexed_at < before))


def _changed_documents(database: Database, shelf: Shelf) -> list[Document]:
    listed = {document.path: document for document in shelf.documents()}
    with database.read() as session:
        stored = select(DocumentRow.path, DocumentRow.stamp).filter_by(collection=shelf.collection)
        stamps = {row.path: row.stamp for row in session.execute(stored)}
    if gone := stamps.keys() - listed.keys():
        with database.write() as session:
            for path in gone:
                session.execute(delete(DocumentRow).filter_by(collection=shelf.collection, path=path))
    return [document for path, document in listed.items() if stamps.get(path) != document.stamp]


def _store(database: Database, shelf: Shelf, document: Document, text: str) -> None:
    digest = digest_of(text)
    chunks = chunk("document.md" if document.is_markdown else document.path, _masked_in_place(text))
    with database.write() as session:
        database.lock(session, f"index {shelf.collection}")
        key = {"collection": shelf.collection, "path": document.path}
        row = session.scalar(select(DocumentRow).filter_by(**key)) or DocumentRow(**key)
        is_changed = row.digest != digest
        row.stamp, row.digest, row.commit, row.indexed_at = document.stamp, digest, document.commit, now()
        session.add(row)
        session.flush()
        if is_changed:
            _replace_chunks(session, row, chunks, "" if document.is_markdown else PurePosixPath(document.path).stem)


def _replace_chunks(session: Session, document: DocumentRow, chunks: list[Chunk], name: str) -> None:
    """A chunk that only moved keeps its row, and so its vector."""
    old: defaultdict[tuple[str, str], list[ChunkRow]] = defaultdict(list)
    for row in session.scalars(select(ChunkRow).filter_by(document_id=document.id)):
        old[row.title, row.text].append(row)
    new = []
    for piece in chunks:
        title = piece.title or name
        if same := old[title, piece.text]:
            kept = same.pop()
            kept.first_line, kept.last_line = piece.first_line, piece.last_line
        else:
            terms = " ".join(terms_of(f"{name} {piece.title} {piece.text}"))
            owner = {"document_id": document.id, "collection": document.collection}
            new.append({**vars(piece), **owner, "title": title, "terms": terms})
    for row in (row for rows in old.values() for row in rows):
        session.delete(row)
    if new:
        session.execute(insert(ChunkRow), new)


def _masked_in_place(text: str) -> str:
    """Masks secrets. One that spans lines leaves blank ones behind, so that citations still hold."""
    masked = mask(text)
    if masked.count("\n") == text.count("\n"):
        return masked
    after = masked.split("\n")
    lines = []
    for _, old_start, old_end, start, end in difflib.SequenceMatcher(None, text.split("\n"), after).get_opcodes():
        lines += after[start:end] + [""] * (old_end - old_start - (end - start))
    return "\n".join(lines)
