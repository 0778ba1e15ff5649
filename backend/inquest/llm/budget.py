"""What one run has spent on models, and what it may."""

import threading

from inquest.domain.journal import Journal
from inquest.domain.report import Usage
from inquest.llm.errors import CapReachedError
from inquest.settings.model import ModelSettings

_KEY = "model:spending"


class Budget:
    """Kept in the journal, so that a resumed run does not start again from nothing."""

    def __init__(self, caps: ModelSettings, timeout: float, journal: Journal | None) -> None:
        self._caps = caps
        self._max_seconds = caps.max_seconds or 10 * timeout
        self._journal = journal
        self._lock = threading.Lock()
        saved = (journal.recall(_KEY) if journal else None) or {}
        self.usage = Usage.model_validate(saved.get("usage", {}))
        self._known_cost: float = saved.get("known_cost", 0)

    @property
    def seconds_left(self) -> float:
        return self._max_seconds - self.usage.seconds

    def check(self, prompt_tokens: int, cost: float | None) -> None:
        """Refuse a call that would pass a cap. Where the price is unknown, the cap on tokens is the only one."""
        caps, usage = self._caps, self.usage
        tokens = usage.prompt_tokens + usage.completion_tokens + prompt_tokens
        for is_passed, cap, setting in (
            (usage.model_calls >= caps.max_calls, f"{caps.max_calls} calls", "max_calls"),
            (self.seconds_left <= 0, f"{self._max_seconds:g} seconds", "max_seconds"),
            (tokens > caps.max_tokens, f"{caps.max_tokens:,} tokens", "max_tokens"),
            (self._known_cost + (cost or 0) > caps.max_cost, f"${caps.max_cost:g}", "max_cost"),
        ):
            if is_passed:
                raise CapReachedError(f"The model's cap of {cap} was reached; raise model.{setting} in inquest.toml.")

    def spend_time(self, seconds: float) -> None:
        with self._lock:
            self.usage.seconds += seconds

    def spend(self, prompt_tokens: int, completion_tokens: int, cost: float | None) -> None:
        with self._lock:
            self.usage.model_calls += 1
            self.usage.prompt_tokens += prompt_tokens
            self.usage.completion_tokens += completion_tokens
            self._known_cost += cost or 0
            self.usage.cost = None if cost is None or self.usage.cost is None else self._known_cost
            if self._journal:
                self._journal.remember(_KEY, {"usage": self.usage.model_dump(), "known_cost": self._known_cost})
