"""Lets hours pass in seconds: work takes the CPU time that it really takes, and waiting takes none."""

import logging
import queue
import time
from typing import Any
from unittest.mock import patch

import time_machine


class Clock:
    """Counting CPU time keeps a busy machine from putting slow requests into a healthy log."""

    def __init__(self, start: float) -> None:
        self._offset = start - time.process_time()
        self._calendar = time_machine.travel(start, tick=False).start()
        self._replace_waiting()

    def now(self) -> float:
        return self._offset + time.process_time()

    def wait(self, seconds: float) -> None:
        self._offset += seconds
        self._calendar.move_to(self.now())

    def wait_until(self, moment: float) -> None:
        self.wait(max(0, moment - self.now()))

    def _replace_waiting(self) -> None:
        wait = self.wait

        class Queue(queue.LifoQueue[Any]):
            def get(self, block: bool = True, timeout: float | None = None) -> Any:
                # Requests come one at a time, so nothing can arrive while this one waits.
                if self.empty():
                    wait(timeout or 0)
                return super().get(block=False)

        def stamped_record(*arguments: Any, **keywords: Any) -> logging.LogRecord:
            wait(0)
            return logging.LogRecord(*arguments, **keywords)

        patch("time.sleep", wait).start()
        patch("time.perf_counter", self.now).start()
        patch("queue.LifoQueue", Queue).start()
        logging.setLogRecordFactory(stamped_record)
