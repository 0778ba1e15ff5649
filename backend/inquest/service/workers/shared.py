"""Shares the work among any number of processes, through Procrastinate's queue in PostgreSQL."""

import asyncio
import logging
import threading
from contextlib import suppress

import procrastinate
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status
from sqlalchemy import text

from inquest.service.context import Context
from inquest.service.workers.pool import Pool
from inquest.store.database import StoreError

logger = logging.getLogger(__name__)

_TASK = "inquest.execute"
_RUNS, _DECISIONS = "runs", "decisions"
_CONCURRENT_DECISIONS = 2
_RECONNECT_SECONDS = 1.0
_SIGN_OFF_SECONDS = 2.0


class SharedPool(Pool):
    """A job only wakes a worker. The lease decides who runs the investigation, so a doubled job does no harm."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        connector = procrastinate.SyncPsycopgConnector(
            conninfo=context.database.conninfo, min_size=1, max_size=2, timeout=5
        )
        self._sender = procrastinate.App(connector=connector).open()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._work_until_stopped()), daemon=True)

    def start(self) -> None:
        super().start()
        self._thread.start()

    def stop(self) -> None:
        super().stop()
        if self._thread.is_alive():
            self._thread.join(_SIGN_OFF_SECONDS)
        self._sender.close()

    def dispatch(self, investigation_id: str) -> None:
        try:
            if (is_decision := self.queued().get(investigation_id)) is not None:
                self._defer(investigation_id, is_decision)
        except (StoreError, ConnectorException) as error:
            logger.warning("Cannot queue a job yet: %s", error, extra={"investigation": investigation_id})

    def hand_out(self) -> None:
        with self.context.database.read() as session:
            waiting = set(session.scalars(text("SELECT queueing_lock FROM procrastinate_jobs WHERE status = 'todo'")))
        for investigation_id, is_decision in self.queued().items():
            if _job_name(investigation_id, is_decision) not in waiting:
                self._defer(investigation_id, is_decision)

    def _defer(self, investigation_id: str, is_decision: bool) -> None:
        job = self._sender.configure_task(
            _TASK, queue=_DECISIONS if is_decision else _RUNS, queueing_lock=_job_name(investigation_id, is_decision)
        )
        with suppress(AlreadyEnqueued):
            job.defer(investigation_id=investigation_id)

    async def _work_until_stopped(self) -> None:
        queues = {_RUNS: self.context.config.server.concurrency, _DECISIONS: _CONCURRENT_DECISIONS}
        async with asyncio.TaskGroup() as group:
            workers = [group.create_task(self._work(queue, concurrency)) for queue, concurrency in queues.items()]
            await asyncio.to_thread(self.stopping.wait)
            for worker in workers:
                worker.cancel()

    async def _work(self, queue: str, concurrency: int) -> None:
        """A Procrastinate worker ends when it loses the database, so one is started after another."""
        while not self.stopping.is_set():
            connector = procrastinate.PsycopgConnector(conninfo=self.context.database.conninfo, min_size=1, max_size=2)
            app = procrastinate.App(connector=connector)
            app.task(name=_TASK)(self._execute_in_thread)
            try:
                async with app.open_async():
                    await _discard_stalled_jobs(app)
                    await app.run_worker_async(
                        queues=[queue], concurrency=concurrency, install_signal_handlers=False, delete_jobs="always"
                    )
            except Exception as error:  # noqa: BLE001 - whatever ended the worker, this process must keep working.
                logger.warning("The worker for %s stopped, and will be started again: %s", queue, error)
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _execute_in_thread(self, investigation_id: str) -> None:
        """In a daemon thread: Python would wait at exit for one of an executor, past any shutdown limit."""
        loop, finished = asyncio.get_running_loop(), asyncio.Event()

        def execute() -> None:
            try:
                self.execute(investigation_id)
            finally:
                loop.call_soon_threadsafe(finished.set)

        threading.Thread(target=execute, daemon=True).start()
        await finished.wait()


def _job_name(investigation_id: str, is_decision: bool) -> str:
    return f"{_DECISIONS if is_decision else _RUNS} {investigation_id}"


async def _discard_stalled_jobs(app: procrastinate.App) -> None:
    """Their investigations have been queued anew, when their leases ran out."""
    for job in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=600):
        await app.job_manager.finish_job(job, Status.FAILED, delete_job=True)
