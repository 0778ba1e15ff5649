"""Runs first in every Python process of a trial: notes uncaught errors and where the project was imported from."""

from __future__ import annotations

import atexit
import os
import sys
from types import TracebackType

import inquest_probe  # type: ignore[import-not-found]


def _note_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    inquest_probe.record_error(error, "call")
    sys.__excepthook__(kind, error, trace)


sys.excepthook = _note_uncaught
atexit.register(inquest_probe.record_foreign_imports, os.environ.get("INQUEST_PACKAGES", "").split())
if os.environ.get("INQUEST_UNITTEST"):
    inquest_probe.report_unittest()
if os.environ.get("INQUEST_TRACE"):
    inquest_probe.trace_lines()
