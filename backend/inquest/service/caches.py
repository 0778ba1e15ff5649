"""Removes what a machine has cached and no longer uses."""

import logging
import shutil
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from inquest.domain.errors import SourceError
from inquest.settings.config import Config
from inquest.store.base import now

logger = logging.getLogger(__name__)

PRUNE_SECONDS = 3600

# Named, because INQUEST_CACHE could be a folder that other programs use too.
_FOLDERS = ("baselines", "downloads", "environments", "mirrors", "model-replies")


def keep_pruning(config: Config, stop: threading.Event) -> None:
    """For each process that takes work, since each may be on a machine of its own."""
    while not stop.is_set():
        try:
            prune_caches(config, now())
        except SourceError as error:
            logger.warning("Cannot prune the sandbox's images: %s", error)
        stop.wait(PRUNE_SECONDS)


def prune_caches(config: Config, today: datetime) -> None:
    before = today - timedelta(days=config.server.retention.cache_days)
    for name in _FOLDERS:
        remove_unused(config.environment.cache / name, before)
    if config.environment.sandbox == "docker":
        from inquest.lab.sandbox.docker import remove_unused_images

        remove_unused_images(before)


def remove_unused(folder: Path, before: datetime) -> None:
    for entry in list(folder.glob("*")):
        with suppress(OSError):
            if entry.lstat().st_mtime >= before.timestamp():
                continue
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
            else:
                # Renamed first, so that no run finds half of an environment.
                shutil.rmtree(entry.rename(entry.with_name(f"{entry.name}.removed")))
