"""What the bot needs from a chat service."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from inquest.domain.actions import Offer
from inquest.domain.base import Model

MISSING_EXTRA = "Chat needs its extra; run `pip install 'inquest-rca[chat]'`."


class Vote(Model):
    investigation: str
    digest: str
    approved: bool


class Message(Model):
    """From a person; a bot's are never passed on."""

    id: str
    channel: str
    thread: str
    sender: str
    sent: datetime
    text: str = ""
    mentions_bot: bool = False
    vote: Vote | None = None


@dataclass(frozen=True)
class Reply:
    lead: str
    """Our own words. Everything that logs, commits or people wrote goes in `details`."""
    details: str = ""
    links: tuple[str, ...] = ()
    investigation: str = ""
    offer: Offer | None = None


class Platform(Protocol):
    """Every failure is a SourceError."""

    name: str
    projects: dict[str, str]
    """By channel."""
    approvers: list[str]
    poll_seconds: float

    def listening(self, receive: Callable[[Message], None]) -> AbstractContextManager[None]:
        """Holds the connections. A service that pushes messages hands each to `receive`."""

    def messages_since(self, channel: str, since: datetime) -> Iterator[Message]: ...

    def post(self, channel: str, thread: str, reply: Reply, key: str) -> None:
        """Posts with the same key make one message."""
