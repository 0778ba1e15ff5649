"""The search index, past incidents and notes."""

import sqlalchemy as sql
from alembic import op

revision = "knowledge"
down_revision = "alerts"

_FULL_TEXT = {
    "postgresql": [
        "ALTER TABLE chunks ADD words tsvector GENERATED ALWAYS AS (to_tsvector('english', terms)) STORED",
        "CREATE INDEX ix_chunks_words ON chunks USING gin (words)",
    ],
    "sqlite": [
        """CREATE VIRTUAL TABLE chunk_words
           USING fts5(collection, terms, content=chunks, content_rowid=id, tokenize='porter unicode61')""",
        """CREATE TRIGGER chunk_added AFTER INSERT ON chunks BEGIN
             INSERT INTO chunk_words (rowid, collection, terms) VALUES (new.id, new.collection, new.terms);
           END""",
        """CREATE TRIGGER chunk_removed AFTER DELETE ON chunks BEGIN
             INSERT INTO chunk_words (chunk_words, rowid, collection, terms)
             VALUES ('delete', old.id, old.collection, old.terms);
           END""",
    ],
}


def upgrade() -> None:
    op.create_table(
        "documents",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("collection", sql.Text, nullable=False),
        sql.Column("path", sql.Text, nullable=False),
        sql.Column("stamp", sql.Text, nullable=False),
        sql.Column("digest", sql.Text, nullable=False),
        sql.Column("commit", sql.Text),
        sql.Column("indexed_at", sql.DateTime, nullable=False),
        sql.UniqueConstraint("collection", "path", name="uq_documents_path"),
    )
    op.create_table(
        "chunks",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column(
            "document_id", sql.Integer, sql.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sql.Column("collection", sql.Text, nullable=False, index=True),
        sql.Column("title", sql.Text, nullable=False),
        sql.Column("first_line", sql.Integer, nullable=False),
        sql.Column("last_line", sql.Integer, nullable=False),
        sql.Column("text", sql.Text, nullable=False),
        sql.Column("terms", sql.Text, nullable=False),
        # A reused id would give a new chunk the vector that was being computed for a deleted one.
        sqlite_autoincrement=True,
    )
    for statement in _FULL_TEXT[op.get_bind().dialect.name]:
        op.execute(statement)
    op.create_table("embedding_model", sql.Column("name", sql.Text, primary_key=True))
    op.create_table(
        "memories",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("project", sql.Text, nullable=False),
        sql.Column("review", sql.Text, nullable=False),
        sql.Column("entry", sql.JSON, nullable=False),
        sql.Column("updated_at", sql.DateTime, nullable=False),
        sql.Index("ix_memories_project", "project", "updated_at"),
    )
    op.create_table(
        "notes",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("project", sql.Text, nullable=False, index=True),
        sql.Column("text", sql.Text, nullable=False),
        sql.Column("service", sql.Text),
        sql.Column("author", sql.Text, nullable=False),
        sql.Column("updated_at", sql.DateTime, nullable=False),
    )
