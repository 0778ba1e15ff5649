"""Runs a reproduction as a service's job, and prints the service's log: worker.py SCRIPT SERVICE EVENT

An exception is logged with its traceback. A wrong result, which the script reports by exiting, leaves only a warning.
"""

import itertools
import logging
import sys
import time
from pathlib import Path

JOBS = range(4101, 4119)
FAULTY_JOBS = (4108, 4115)
SLOW_JOB = 4104


class SteadyClock(logging.Formatter):
    """Seven seconds a line from a fixed moment, so that the log is the same on every build."""

    ticks = itertools.count(1_712_050_000, 7)

    def formatTime(self, record: logging.LogRecord, datefmt: str | None = None) -> str:  # noqa: N802
        return time.strftime("%F %T,120", time.gmtime(next(self.ticks)))


def main(script: str, service: str, event: str) -> None:
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(SteadyClock("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], level="INFO")
    log = logging.getLogger(service)
    log.info("worker started, 4 threads")
    for job in JOBS:
        log.info("job %d: %s", job, event)
        if job == SLOW_JOB:
            log.getChild("db").warning("slow query (812 ms), pool 7/10 in use")
        try:
            if job in FAULTY_JOBS:
                exec(compile(Path(script).read_text("utf-8"), script, "exec"), {"__name__": "__main__"})
                raise SystemExit
        except SystemExit as stop:
            if not stop.code:
                sys.exit("the fault did not occur")
            log.warning("job %d: %s", job, stop.code)
        except Exception as error:
            without_this_frame = error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)
            log.error("job %d failed", job, exc_info=without_this_frame)
            continue
        log.info("job %d done in %d ms", job, 11 + job * 37 % 60)


if __name__ == "__main__":
    main(*sys.argv[1:])
