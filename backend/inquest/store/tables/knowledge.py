"""The search index, past incidents and notes. Full-text and vector indexes differ by database, so no model has them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from inquest.store.base import Row, now


class DocumentRow(Row):
    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("collection", "path", name="uq_documents_path"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    collection: Mapped[str]
    path: Mapped[str]
    stamp: Mapped[str]
    digest: Mapped[str]
    commit: Mapped[str | None]
    indexed_at: Mapped[datetime] = mapped_column(default=now)


class ChunkRow(Row):
    __tablename__ = "chunks"

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), index=True)
    collection: Mapped[str] = mapped_column(index=True)
    title: Mapped[str]
    first_line: Mapped[int]
    last_line: Mapped[int]
    text: Mapped[str]
    terms: Mapped[str]


class EmbeddingModelRow(Row):
    """The one model that made the stored vectors."""

    __tablename__ = "embedding_model"

    name: Mapped[str] = mapped_column(primary_key=True)


class MemoryRow(Row):
    __tablename__ = "memories"
    __table_args__ = (Index("ix_memories_project", "project", "updated_at"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str]
    review: Mapped[str]
    entry: Mapped[dict[str, Any]]
    updated_at: Mapped[datetime]


class NoteRow(Row):
    __tablename__ = "notes"

    id: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str] = mapped_column(index=True)
    text: Mapped[str]
    service: Mapped[str | None]
    author: Mapped[str]
    updated_at: Mapped[datetime]
