"""Whose limits a run counts against."""

import sqlalchemy as sql
from alembic import op

revision = "charging"
down_revision = "chat"


def upgrade() -> None:
    op.add_column("investigations", sql.Column("charged_to", sql.Text, nullable=False, server_default=""))
    op.execute("UPDATE investigations SET charged_to = started_by")
