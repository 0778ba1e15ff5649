"""What the chat bots have heard and said, so that a restart neither misses nor repeats a message."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from inquest.store.base import Row, now


class ChatMessageRow(Row):
    __tablename__ = "chat_messages"
    __table_args__ = (Index("ix_chat_messages_waiting", "platform", "is_handled"),)

    platform: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    received_at: Mapped[datetime] = mapped_column(default=now)
    message: Mapped[dict[str, Any] | None]
    """Dropped once it is handled."""
    is_handled: Mapped[bool] = mapped_column(default=False)


class ChatThreadRow(Row):
    __tablename__ = "chat_threads"

    investigation_id: Mapped[str] = mapped_column(primary_key=True)
    platform: Mapped[str]
    channel: Mapped[str]
    thread: Mapped[str] = mapped_column(index=True)
    started_by: Mapped[str]
    """The id of the message that asked for it."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    told_event: Mapped[int] = mapped_column(default=0)
    """The investigation's last event when the thread was last told of it."""


class ChatCursorRow(Row):
    __tablename__ = "chat_cursors"

    platform: Mapped[str] = mapped_column(primary_key=True)
    channel: Mapped[str] = mapped_column(primary_key=True)
    read_until: Mapped[datetime]
