"""Takes queued investigations and runs them: in threads on SQLite, through Procrastinate on PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager

from inquest.service.context import Context
from inquest.service.workers.pool import Pool, ThreadPool


@contextmanager
def working(context: Context, *, take_work: bool = True) -> Iterator[None]:
    """Dispatch what this process queues, and take a share of the work, until the block ends."""
    pool: Pool
    if context.database.is_postgres:
        from inquest.service.workers.shared import SharedPool

        pool = SharedPool(context)
    else:
        pool = ThreadPool(context)
    context.dispatch = pool.dispatch
    if take_work:
        pool.start()
    try:
        yield
    finally:
        pool.stop()
