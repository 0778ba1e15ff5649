"""What the command line asks of a suite."""

import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import TypeVar

from inquest.domain.errors import BadInputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Options:
    only: Sequence[str] = ()
    quick: bool = False
    jobs: int = 1
    cases: Path | None = None
    """The folder that holds the suite's data, where that is not part of this repository."""
    reports: Path | None = None
    """Where to keep each case's report, to read why it failed."""

    def select(self, ids: Iterable[str], quick: Collection[str] = ()) -> list[str]:
        """The ids to run: those that `--only` matches, else the quick ones under `--quick`, else all."""
        known = list(ids)
        if not self.only:
            return [name for name in known if name in quick] if self.quick and quick else known
        chosen = [name for name in known if any(fnmatch(name, f"*{pattern}*") for pattern in self.only)]
        if not chosen:
            raise BadInputError(f"--only matches no case; choose from: {', '.join(known)}.")
        return chosen

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(work, items))


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
