"""A model that can be made to keep its callers waiting, so that a process can be killed at a known point."""

import threading
from collections import Counter

from tests.support.http import Reply, Request
from tests.support.model_server import ModelServer, by_step


class HeldModel(ModelServer):
    """Its answers add nothing, so the analyst decides; each is still a finished call that must not be repeated."""

    def __init__(self, hold_after: int | None = None) -> None:
        super().__init__(by_step(), window=1_000_000)
        self.held: list[bytes] = []
        self._answered: Counter[bytes] = Counter()
        self._repeats = 0
        self._hold_after = hold_after
        self._released = threading.Event()
        self._lock = threading.Lock()

    @property
    def answered(self) -> int:
        return self._answered.total()

    @property
    def repeats(self) -> int:
        """Requests that had been answered before, with no hold-up in which their sender could have died."""
        return self._repeats

    def hold(self) -> None:
        with self._lock:
            self.held, self._hold_after, self._released = [], 0, threading.Event()

    def release(self, *, callers_live: bool = False) -> None:
        """When no caller has died, those who waited get their answers, and must not ask again either."""
        with self._lock:
            if callers_live:
                self._answered.update(self.held)
            self._hold_after = None
            self._released.set()

    def answer(self, request: Request) -> Reply:
        if request.method != "POST":
            return super().answer(request)
        with self._lock:
            self._repeats += request.body in self._answered
            is_held, released = self._hold_after is not None and self.answered >= self._hold_after, self._released
            if is_held:
                self.held.append(request.body)
            else:
                self._answered[request.body] += 1
        if is_held:
            released.wait()
        return super().answer(request)

    def __exit__(self, *details: object) -> None:
        self.release()
        super().__exit__(*details)
