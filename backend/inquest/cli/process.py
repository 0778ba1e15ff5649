"""What long-running commands share: their log, and how they are told to stop."""

import json
import logging
import os
import signal
import sys
import threading
from datetime import UTC, datetime

from inquest.domain.masking import mask_json

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message"}


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{
                name: value
                for name, value in vars(record).items()
                if name not in _STANDARD_FIELDS and isinstance(value, str | int | float)
            },
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(mask_json(entry))


def log_as_json() -> None:
    """One masked object a line, on standard error. A terminal is shown only warnings and worse."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    if not sys.stderr.isatty() and not os.environ.get("INQUEST_DEBUG"):
        logging.getLogger("inquest").setLevel(logging.INFO)


def stop_request() -> threading.Event:
    """Set by the first SIGINT or SIGTERM. From then on, another ends the process at once."""
    requested = threading.Event()

    def request(*_: object) -> None:
        requested.set()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, request)
    return requested
