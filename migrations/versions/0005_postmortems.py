"""Postmortems."""

import sqlalchemy as sql
from alembic import op

revision = "postmortems"
down_revision = "knowledge"


def upgrade() -> None:
    op.create_table(
        "postmortems",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("project", sql.Text, nullable=False),
        sql.Column("account", sql.Text, nullable=False),
        sql.Column("since", sql.DateTime),
        sql.Column("until", sql.DateTime),
        sql.Column("started_by", sql.Text, nullable=False),
        sql.Column("created_at", sql.DateTime, nullable=False),
        sql.Column("title", sql.Text, nullable=False),
        sql.Column("draft", sql.JSON),
        sql.Column("level", sql.Text),
        sql.Column("body", sql.Text, nullable=False),
        sql.Column("trace", sql.Text, nullable=False),
        sql.Column("revision", sql.Integer, nullable=False),
        sql.Column("published_revision", sql.Integer, nullable=False),
        sql.Column("number", sql.Integer, unique=True),
        sql.Column("location", sql.Text),
        sql.Column("publish_error", sql.Text),
        sql.Column("signed_by", sql.Text),
        sql.Column("signed_at", sql.DateTime),
    )
