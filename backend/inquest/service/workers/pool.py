"""The part of a worker that is the same on both databases, and the pool for SQLite."""

import logging
import sys
import threading
from abc import ABC, abstractmethod

from sqlalchemy import select

from inquest.service import caches, lifecycle, ownership
from inquest.service.context import Context
from inquest.service.execution import Execution
from inquest.store.database import StoreError
from inquest.store.tables.investigations import InvestigationRow

logger = logging.getLogger(__name__)

_SWEEP_SECONDS = 1.0


class Pool(ABC):
    """The store says what is to be done. Each sweep hands out what is queued, so no crash can lose work."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.stopping = threading.Event()
        self._running: set[Execution] = set()
        self._changed = threading.Condition()

    @abstractmethod
    def dispatch(self, investigation_id: str) -> None:
        """Never raises: the investigation is stored, and the next sweep will find it."""

    @abstractmethod
    def hand_out(self) -> None: ...

    def start(self) -> None:
        # After each read or write, a thread waits this long for every busy one. At Python's default of 5 ms, a few
        # runs would hold up every event on its way to a watcher.
        sys.setswitchinterval(0.0005)
        threading.Thread(target=self._sweep_until_stopped, name="sweeper", daemon=True).start()
        threading.Thread(target=caches.keep_pruning, args=(self.context.config, self.stopping), daemon=True).start()

    def stop(self) -> None:
        """Let each run finish its step, then give it back to the queue."""
        self.stopping.set()
        with self._changed:
            self._changed.wait_for(lambda: not self._running, self.context.config.server.shutdown_seconds)
            unfinished = list(self._running)
        for execution in unfinished:
            execution.release()

    def execute(self, investigation_id: str) -> bool:
        """False if the store failed, when trying again at once would only spin."""
        execution = Execution(self.context, investigation_id, stopping=self.stopping)
        with self._changed:
            if self.stopping.is_set():
                return True
            self._running.add(execution)
        try:
            execution.run()
        except StoreError as error:
            # Not even the failure could be stored. The lease lapses, and the run is taken up again.
            logger.error("%s", error, extra={"investigation": investigation_id})
            return False
        finally:
            with self._changed:
                self._running.remove(execution)
                self._changed.notify_all()
        return True

    def queued(self) -> dict[str, bool]:
        """Oldest first: each id, and whether it waits with a decision, which never queues behind long runs."""
        waiting = select(InvestigationRow.id, InvestigationRow.decision).filter_by(status="queued")
        with self.context.database.read() as session:
            return {
                id_: bool(decision) for id_, decision in session.execute(waiting.order_by(InvestigationRow.created_at))
            }

    def _sweep_until_stopped(self) -> None:
        pause = 0.0
        was_cut_off = False
        while not self.stopping.wait(pause):
            pause = _SWEEP_SECONDS
            try:
                self.hand_out()
                if was_cut_off:
                    # No one could renew a lease while the database was away; give the living time to do so.
                    was_cut_off, pause = False, self.context.config.server.lease_seconds / 2
                    continue
                ownership.requeue_abandoned(self.context)
                for investigation_id in lifecycle.unannounced(self.context):
                    threading.Thread(
                        target=lifecycle.announce, args=(self.context, investigation_id), daemon=True
                    ).start()
            except Exception as error:
                if not was_cut_off:
                    logger.warning("Cannot look for work: %s", error, exc_info=not isinstance(error, StoreError))
                was_cut_off = True


class ThreadPool(Pool):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._taken: set[tuple[str, bool]] = set()
        self._lock = threading.Lock()
        self._is_started = False

    def start(self) -> None:
        self._is_started = True
        super().start()

    def dispatch(self, investigation_id: str) -> None:
        try:
            self.hand_out()
        except StoreError as error:
            logger.warning("Cannot look for work: %s", error)

    def hand_out(self) -> None:
        if not self._is_started or self.stopping.is_set():
            return
        with self._lock:
            for work in self.queued().items():
                _, is_decision = work
                has_room = is_decision or len(self._taken) < self.context.config.server.concurrency
                if has_room and work not in self._taken:
                    self._taken.add(work)
                    threading.Thread(target=self._run, args=work, daemon=True).start()

    def _run(self, investigation_id: str, is_decision: bool) -> None:
        try:
            store_works = self.execute(investigation_id)
        finally:
            with self._lock:
                self._taken.remove((investigation_id, is_decision))
        if store_works:
            self.dispatch(investigation_id)
