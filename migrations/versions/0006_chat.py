"""The chat bots' messages, threads and cursors."""

import sqlalchemy as sql
from alembic import op

revision = "chat"
down_revision = "postmortems"


def upgrade() -> None:
    op.create_table(
        "chat_messages",
        sql.Column("platform", sql.Text, primary_key=True),
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("received_at", sql.DateTime, nullable=False),
        sql.Column("message", sql.JSON),
        sql.Column("is_handled", sql.Boolean, nullable=False),
        sql.Index("ix_chat_messages_waiting", "platform", "is_handled"),
    )
    op.create_table(
        "chat_threads",
        sql.Column("investigation_id", sql.Text, primary_key=True),
        sql.Column("platform", sql.Text, nullable=False),
        sql.Column("channel", sql.Text, nullable=False),
        sql.Column("thread", sql.Text, nullable=False, index=True),
        sql.Column("started_by", sql.Text, nullable=False),
        sql.Column("created_at", sql.DateTime, nullable=False),
        sql.Column("told_event", sql.Integer, nullable=False),
    )
    op.create_table(
        "chat_cursors",
        sql.Column("platform", sql.Text, primary_key=True),
        sql.Column("channel", sql.Text, primary_key=True),
        sql.Column("read_until", sql.DateTime, nullable=False),
    )
