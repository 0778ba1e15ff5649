"""Tokens, the audit log, spending and leases."""

import sqlalchemy as sql
from alembic import op

revision = "team"
down_revision = "investigations"


def upgrade() -> None:
    op.create_table(
        "tokens",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("digest", sql.Text, nullable=False, unique=True),
        sql.Column("user", sql.Text, nullable=False),
        sql.Column("roles", sql.JSON, nullable=False),
        sql.Column("is_session", sql.Boolean, nullable=False),
        sql.Column("created_at", sql.DateTime, nullable=False),
        sql.Column("expires_at", sql.DateTime),
        sql.Column("revoked_at", sql.DateTime),
    )
    op.create_table(
        "audit",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("time", sql.DateTime, nullable=False),
        sql.Column("user", sql.Text, nullable=False),
        sql.Column("action", sql.Text, nullable=False),
        sql.Column("project", sql.Text),
        sql.Column("subject", sql.Text, nullable=False),
        sql.Column("detail", sql.Text, nullable=False),
    )
    op.create_table(
        "spending",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("time", sql.DateTime, nullable=False),
        sql.Column("user", sql.Text, nullable=False),
        sql.Column("tokens", sql.Integer, nullable=False),
        sql.Column("cost", sql.Double),
        sql.Index("ix_spending_user", "user", "time"),
    )
    op.create_table(
        "leases",
        sql.Column("name", sql.Text, primary_key=True),
        sql.Column("owner", sql.Text, nullable=False),
        sql.Column("until", sql.DateTime, nullable=False),
    )
