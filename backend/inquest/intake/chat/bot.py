"""One platform's loop. A message is stored before it is acknowledged, and marked only after its answer is posted."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import select, update

from inquest.domain.errors import InquestError
from inquest.domain.investigation import ACTIVE
from inquest.domain.masking import mask
from inquest.intake.chat.conversation import respond, work_in_thread
from inquest.intake.chat.platform import Message, Platform
from inquest.intake.chat.replies import result_of
from inquest.service import investigations
from inquest.service.context import Context
from inquest.store.base import now
from inquest.store.tables.chat import ChatCursorRow, ChatMessageRow, ChatThreadRow
from inquest.store.tables.investigations import InvestigationRow

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_RETRY_SECONDS = 30
_OVERLAP = timedelta(seconds=30)
"""Messages can become visible out of order, and clocks differ."""


class Bot:
    def __init__(self, context: Context, platform: Platform) -> None:
        self._context, self._platform = context, platform
        self._retry_at: dict[str, float] = {}

    def run(self, stop: threading.Event) -> None:
        next_poll = 0.0
        with self._platform.listening(self.receive):
            while not stop.is_set():
                if time.monotonic() >= next_poll:
                    self.poll()
                    next_poll = time.monotonic() + self._platform.poll_seconds
                self.answer()
                self.report()
                stop.wait(min(_TICK_SECONDS, self._platform.poll_seconds))

    def receive(self, message: Message) -> None:
        """Keeps what may be meant for the bot. Other talk in the channel is never stored."""
        if message.channel not in self._platform.projects:
            return
        is_reply = self._is_thread_waiting(message) or work_in_thread(self._context, self._platform, message)
        if message.mentions_bot or message.vote or is_reply:
            stored = message.model_copy(update={"text": mask(message.text)}).model_dump(mode="json")
            with self._context.database.write() as session:
                self._context.database.lock(session, f"chat {message.id}")
                if session.get(ChatMessageRow, (self._platform.name, message.id)) is None:
                    session.add(ChatMessageRow(platform=self._platform.name, id=message.id, message=stored))

    def poll(self) -> None:
        for channel in self._platform.projects:
            with self._surviving(f"reading {channel}"):
                self._read(channel)

    def answer(self) -> None:
        for message in self._waiting():
            if self._is_due(message.thread):
                with self._surviving(message.thread):
                    is_served = message.channel in self._platform.projects
                    if is_served and (reply := respond(self._context, self._platform, message)):
                        self._platform.post(message.channel, message.thread, reply, f"answer {message.id}")
                    handled = update(ChatMessageRow).filter_by(platform=self._platform.name, id=message.id)
                    with self._context.database.write() as session:
                        session.execute(handled.values(is_handled=True, message=None))

    def report(self) -> None:
        """Tell each thread of work that has come to rest since it last heard."""
        untold = select(ChatThreadRow).filter_by(platform=self._platform.name)
        untold = untold.join(InvestigationRow, InvestigationRow.id == ChatThreadRow.investigation_id).where(
            InvestigationRow.status.not_in(ACTIVE), InvestigationRow.last_event > ChatThreadRow.told_event
        )
        with self._context.database.read() as session:
            threads = session.scalars(untold).all()
        for thread in threads:
            if self._is_due(thread.thread):
                with self._surviving(thread.thread):
                    self._tell(thread)

    def _tell(self, thread: ChatThreadRow) -> None:
        investigation = investigations.get(self._context, thread.investigation_id)
        if investigation.status in ACTIVE or not (reply := result_of(self._context, investigation)):
            return
        # Events also come without a new ending, as when an offer lapses; the ending's time tells them apart.
        self._platform.post(
            thread.channel, thread.thread, reply, f"result {investigation.id} {investigation.finished_at}"
        )
        told = update(ChatThreadRow).filter_by(investigation_id=investigation.id)
        with self._context.database.write() as session:
            session.execute(told.values(told_event=investigation.last_event))

    def _read(self, channel: str) -> None:
        """The first reading of a channel begins now, and not with its whole history."""
        with self._context.database.read() as session:
            cursor = session.get(ChatCursorRow, (self._platform.name, channel))
        read_until = cursor.read_until if cursor else now()
        for message in sorted(self._platform.messages_since(channel, read_until - _OVERLAP), key=lambda m: m.sent):
            self.receive(message)
            read_until = max(read_until, message.sent)
        if cursor is None or read_until > cursor.read_until:
            with self._context.database.write() as session:
                session.merge(ChatCursorRow(platform=self._platform.name, channel=channel, read_until=read_until))

    def _waiting(self) -> list[Message]:
        query = select(ChatMessageRow.message).filter_by(platform=self._platform.name, is_handled=False)
        with self._context.database.read() as session:
            return [Message.model_validate(m) for m in session.scalars(query.order_by(ChatMessageRow.received_at))]

    def _is_thread_waiting(self, message: Message) -> bool:
        earlier = {(known.channel, known.thread) for known in self._waiting() if known.sent <= message.sent}
        return (message.channel, message.thread) in earlier

    def _is_due(self, what: str) -> bool:
        return time.monotonic() >= self._retry_at.get(what, 0)

    @contextmanager
    def _surviving(self, what: str) -> Iterator[None]:
        """One thread that cannot be answered must not hold up the others."""
        try:
            yield
        except Exception as error:
            self._retry_at[what] = time.monotonic() + _RETRY_SECONDS
            is_expected = isinstance(error, InquestError)
            logger.warning("%s, %s: %s", self._platform.name, what, mask(str(error)), exc_info=not is_expected)
