"""Investigations, with their events, memos, receipts and reports."""

import sqlalchemy as sql
from alembic import op

revision = "investigations"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "investigations",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("project", sql.Text, nullable=False),
        sql.Column("description", sql.Text, nullable=False),
        sql.Column("status", sql.Text, nullable=False, index=True),
        sql.Column("error", sql.Text),
        sql.Column("started_by", sql.Text, nullable=False),
        sql.Column("created_at", sql.DateTime, nullable=False),
        sql.Column("finished_at", sql.DateTime),
        sql.Column("pruned_at", sql.DateTime),
        sql.Column("incident", sql.JSON, nullable=False),
        sql.Column("settings", sql.JSON, nullable=False),
        sql.Column("last_event", sql.Integer, nullable=False),
        sql.Column("hints", sql.JSON, nullable=False),
        sql.Column("owner", sql.Text),
        sql.Column("lease_until", sql.DateTime),
        sql.Column("takeovers", sql.Integer, nullable=False),
        sql.Column("hooks_due", sql.DateTime, index=True),
        sql.Column("decision", sql.JSON),
        sql.Column("action", sql.JSON),
        sql.Column("version", sql.Integer, nullable=False),
        sql.Column("headline", sql.Text, nullable=False),
        sql.Column("outcome", sql.Text),
        sql.Column("standing", sql.Text),
        sql.Column("severity", sql.Text),
        sql.Column("service", sql.Text),
        sql.Column("patch_kind", sql.Text),
        sql.Column("confidence", sql.Double),
        sql.Column("seconds", sql.Double),
        sql.Column("cost", sql.Double),
        sql.Index("ix_investigations_newest", "created_at", "id"),
    )
    op.create_table(
        "events",
        _investigation(),
        sql.Column("id", sql.Integer, primary_key=True, autoincrement=False),
        sql.Column("key", sql.Text),
        sql.Column("time", sql.DateTime, nullable=False),
        sql.Column("event", sql.JSON, nullable=False),
        sql.Index("ix_events_key", "investigation_id", "key", unique=True),
    )
    op.create_table(
        "memos",
        _investigation(),
        sql.Column("key", sql.Text, primary_key=True),
        sql.Column("value", sql.JSON, nullable=False),
    )
    op.create_table(
        "receipts",
        _investigation(),
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("created_at", sql.DateTime, nullable=False),
        sql.Column("receipt", sql.JSON, nullable=False),
    )
    op.create_table(
        "reports",
        _investigation(),
        sql.Column("version", sql.Integer, primary_key=True, autoincrement=False),
        sql.Column("created_at", sql.DateTime, nullable=False),
        sql.Column("report", sql.JSON, nullable=False),
        sql.Column("receipts", sql.JSON, nullable=False),
    )


def _investigation() -> sql.Column[str]:
    parent = sql.ForeignKey("investigations.id", ondelete="CASCADE")
    return sql.Column("investigation_id", sql.Text, parent, primary_key=True)
