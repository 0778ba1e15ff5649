"""Alerts, their incidents, and signed deliveries."""

import sqlalchemy as sql
from alembic import op

revision = "alerts"
down_revision = "team"


def upgrade() -> None:
    op.create_table(
        "alert_incidents",
        sql.Column("key", sql.Text, primary_key=True),
        sql.Column("project", sql.Text, nullable=False),
        sql.Column("investigation_id", sql.Text, index=True),
        sql.Column("first_start", sql.DateTime, nullable=False),
        sql.Column("last_start", sql.DateTime, nullable=False, index=True),
        sql.Column("ties", sql.JSON, nullable=False),
        sql.Column("place", sql.JSON, nullable=False),
        sql.Column("cause", sql.Text),
    )
    op.create_table(
        "alerts",
        sql.Column("key", sql.Text, primary_key=True),
        sql.Column("incident_key", sql.Text, index=True),
        sql.Column("started_at", sql.DateTime, nullable=False),
        sql.Column("alert", sql.JSON, nullable=False),
    )
    op.create_table(
        "alert_deliveries",
        sql.Column("digest", sql.Text, primary_key=True),
        sql.Column("received_at", sql.DateTime, nullable=False, index=True),
    )
